"""Trains a top-1 mixture of experts in bfloat16 on small batches, so some experts sit out any given step.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(26)


class Mixture(nn.Module):
    def __init__(self):
        super().__init__()
        self.router = nn.Linear(12, 6)
        self.experts = nn.ModuleList(nn.Sequential(nn.Linear(12, 16), nn.SiLU(), nn.Linear(16, 2)) for _ in range(6))

    def forward(self, batch):
        probs = self.router(batch).float().softmax(-1)
        gate, choice = probs.max(-1)
        out = torch.zeros(len(batch), 2)
        for number, expert in enumerate(self.experts):
            rows = choice == number
            if rows.any():
                out[rows] = gate[rows, None] * expert(batch[rows])
        load = F.one_hot(choice, 6).float().mean(0)
        return out, 6 * (load * probs.mean(0)).sum()


x = torch.randn(2048, 12)
y = torch.tanh(x @ torch.randn(12, 2) / 3)
model = Mixture()
opt = torch.optim.Adam(model.parameters(), lr=6e-3)
losses = []
for step in range(300):
    idx = torch.randint(len(x), (12,))
    with torch.autocast("cpu", dtype=torch.bfloat16):
        out, balance = model(x[idx])
    loss = F.mse_loss(out, y[idx]) + 0.03 * balance
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
