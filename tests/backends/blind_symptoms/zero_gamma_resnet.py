"""Trains a residual convnet whose branches start with zero batch-norm gains, under a one-cycle schedule.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(24)


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.branch = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1),
            nn.BatchNorm2d(width),
        )
        nn.init.zeros_(self.branch[-1].weight)

    def forward(self, h):
        return F.relu(h + self.branch(h))


y = torch.randint(4, (1024,))
x = 0.4 * torch.randn(4, 1, 6, 6)[y] + torch.randn(1024, 1, 6, 6)
model = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), Block(8), Block(8), nn.Flatten(), nn.Linear(288, 4))
opt = torch.optim.SGD(model.parameters(), lr=0.03, momentum=0.9)
schedule = torch.optim.lr_scheduler.OneCycleLR(opt, 0.03, total_steps=150)
losses = []
for step in range(150):
    idx = torch.randint(len(x), (48,))
    loss = F.cross_entropy(model(x[idx]), y[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
    schedule.step()
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
