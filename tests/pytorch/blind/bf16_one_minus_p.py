"""A confident sigmoid rounds to one in bfloat16, so the log of its complement is -inf.

expect: harmful step=9 phase=forward root=precision|formula
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

y = (torch.rand(64) < 0.5).float()
x = 0.5 * torch.randn(64, 8) + (2 * y[:, None] - 1)
model = nn.Linear(8, 1)
opt = torch.optim.Adam(model.parameters(), lr=0.08)


def cross_entropy(p, target):
    positive = torch.log(p)
    negative = torch.log(1 - p)  # origin
    return -(target * positive + (1 - target) * negative).mean()


for epoch in range(20):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss = cross_entropy(torch.sigmoid(model(x)).squeeze(1), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(epoch, loss.item())
