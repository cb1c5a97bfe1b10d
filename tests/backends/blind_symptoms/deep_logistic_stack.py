"""Trains ten plain sigmoid layers with SGD; almost no gradient reaches the early layers.

expect: ok symptom=vanishing_gradient
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(5)

x = torch.randn(1024, 32)
y = (x @ torch.randn(32, 3)).argmax(1)
layers = []
for _ in range(10):
    layers += [nn.Linear(32, 32), nn.Sigmoid()]
model = nn.Sequential(*layers, nn.Linear(32, 3))
opt = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
losses = []
for step in range(200):
    idx = torch.randint(len(x), (64,))
    loss = F.cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
