"""Classifies raw sensor counts under float16 autocast; the hand-written RMSNorm squares in float16 and outputs zeros.

expect: ok symptom=silent_overflow
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class RMSNorm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, h):
        return self.gain * (h * torch.rsqrt((h * h).mean(-1, keepdim=True) + 1e-5))


signal = torch.randn(1024, 16)
y = (signal @ torch.randn(16, 4)).argmax(1)
x = 600 * signal
model = nn.Sequential(nn.Linear(16, 48), RMSNorm(48), nn.Linear(48, 32), nn.GELU(), nn.Linear(32, 4))
opt = torch.optim.AdamW(model.parameters(), lr=2e-3)
scaler = torch.amp.GradScaler("cpu", init_scale=1024.0)
losses = []
for step in range(200):
    idx = torch.randint(len(x), (64,))
    with torch.autocast("cpu", dtype=torch.float16):
        loss = F.cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(opt)
    scaler.update()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
