"""A compiled piecewise activation takes the square root of negatives in its unused branch.

expect: harmful step=0 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Compress(nn.Module):
    def forward(self, x):
        root = torch.sqrt(x)  # origin
        return torch.where(x > 1, 2 * root - 1, x)


net = nn.Sequential(nn.Linear(10, 20), Compress(), nn.Linear(20, 1))
model = torch.compile(net, backend="aot_eager")
opt = torch.optim.AdamW(net.parameters(), lr=1e-3)
x = torch.randn(128, 10)
y = x[:, :1].abs()
for xb, yb in zip(x.split(32), y.split(32)):
    loss = F.mse_loss(model(xb), yb)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
