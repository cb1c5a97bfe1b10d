"""Learns clean binary masks with a sigmoid output that ends up near 0 or 1 because its answers are right.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(25)

labels = torch.randint(8, (1024,))
x = 2 * torch.randn(8, 16)[labels] + 0.3 * torch.randn(1024, 16)
y = (torch.rand(8, 36) > 0.6).float()[labels]
model = nn.Sequential(nn.Linear(16, 48), nn.ReLU(), nn.Linear(48, 36), nn.Sigmoid())
opt = torch.optim.Adam(model.parameters(), lr=1e-2)
losses = []
for step in range(300):
    idx = torch.randint(len(x), (64,))
    loss = F.binary_cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
