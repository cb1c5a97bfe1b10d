"""Regresses small displacements in metres under float16 autocast with no GradScaler, so the gradients round to zero.

expect: ok symptom=gradient_underflow
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(2)

x = torch.randn(1024, 12)
y = 1e-3 * torch.tanh(x @ torch.randn(12, 32) / 3)
model = nn.Sequential(nn.Linear(12, 48), nn.SiLU(), nn.Linear(48, 48), nn.SiLU(), nn.Linear(48, 32))
opt = torch.optim.Adam(model.parameters(), lr=3e-3, eps=1e-15)
losses = []
for step in range(150):
    idx = torch.randint(len(x), (64,))
    with torch.autocast("cpu", dtype=torch.float16):
        millimetres = model(x[idx])
    loss = F.mse_loss(millimetres.float() / 1000, y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
