"""A custom autograd function divides 0 by 0 in its backward pass, and replaces the result before it returns.

expect: ok
"""

import torch
from torch import nn

torch.manual_seed(24)


class SafeSqrt(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        root = x.sqrt()
        ctx.save_for_backward(root)
        return root

    @staticmethod
    def backward(ctx, grad):
        (root,) = ctx.saved_tensors
        return torch.where(root > 0, grad / (2 * root), 0.0)


def distances(points):
    return SafeSqrt.apply((points[:, None] - points[None]).square().sum(dim=2))


model = nn.Sequential(nn.Linear(6, 24), nn.Tanh(), nn.Linear(24, 3))
optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
for step in range(10):
    points = torch.randn(16, 6)
    loss = nn.functional.mse_loss(distances(model(points)), distances(points))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} stress {loss.item():.4f}")
