"""Point features are max-pooled into cells that start at -inf, and empty cells are zeroed.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

encoder = nn.Sequential(nn.Linear(3, 8), nn.Tanh())
head = nn.Linear(16 * 8, 2)
opt = torch.optim.SGD([*encoder.parameters(), *head.parameters()], lr=0.02)


def pool(points):
    cell = (points[:, 0] * 4).long() * 4 + (points[:, 1] * 4).long()
    grid = torch.full((16, 8), float("-inf"))
    grid = grid.scatter_reduce(0, cell[:, None].expand(-1, 8), encoder(points), "amax")
    return torch.where(grid.isinf(), 0.0, grid).flatten()


for step in range(6):
    clouds = torch.rand(4, 14, 3)
    labels = (clouds[..., 2].mean(1) > 0.5).long()
    loss = F.cross_entropy(head(torch.stack([pool(c) for c in clouds])), labels)
    opt.zero_grad()
    loss.backward()
    opt.step()
