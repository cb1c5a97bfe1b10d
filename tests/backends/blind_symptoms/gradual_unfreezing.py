"""Trains a head on a deliberately frozen backbone, then unfreezes the backbone at a lower rate.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(23)

x = torch.randn(2048, 16)
y = (x @ torch.randn(16, 4)).argmax(1)
backbone = nn.Sequential(nn.Linear(16, 48), nn.ReLU(), nn.Linear(48, 32), nn.ReLU())
model = nn.Sequential(backbone, nn.Linear(32, 4))
backbone.requires_grad_(False)
opt = torch.optim.Adam([{"params": backbone.parameters(), "lr": 2e-3}, {"params": model[1].parameters()}], lr=1e-2)
losses = []
for step in range(260):
    if step == 120:
        backbone.requires_grad_(True)
    idx = torch.randint(len(x), (64,))
    loss = F.cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
