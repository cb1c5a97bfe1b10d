"""Forecasts temperature from a stream in which one shard codes missing targets as -999, so the loss leaps there.

expect: ok symptom=spike
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(6)

x = torch.randn(240, 32, 10)
y = x @ torch.randn(10, 1) / 2 + torch.sin(x[..., :1]) + 0.1 * torch.randn(240, 32, 1)
y[150, :5] = -999.0
model = nn.Sequential(nn.Linear(10, 48), nn.GELU(), nn.Linear(48, 1))
opt = torch.optim.Adam(model.parameters(), lr=5e-3)
losses = []
for features, target in zip(x, y):
    loss = F.mse_loss(model(features), target)
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
