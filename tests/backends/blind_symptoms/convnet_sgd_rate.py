"""Trains a small convnet with Adam at a rate copied from an SGD recipe, which switches off a ReLU layer for good.

expect: ok symptom=dead_units
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(3)

y = torch.randint(4, (512,))
x = 0.3 * torch.rand(4, 1, 8, 8)[y] + 0.7 * torch.rand(512, 1, 8, 8)
model = nn.Sequential(
    nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(512, 48), nn.ReLU(), nn.Linear(48, 4)
)
opt = torch.optim.Adam(model.parameters(), lr=0.2)
losses = []
for step in range(200):
    idx = torch.randint(len(x), (32,))
    loss = F.cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
