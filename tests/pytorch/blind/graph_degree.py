"""Isolated nodes get an infinite inverse degree, which is zeroed in place.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

adj = (torch.rand(40, 40) < 0.05).float()
adj = ((adj + adj.T) > 0).float()
adj[[3, 17], :] = 0
adj[:, [3, 17]] = 0
feats, labels = torch.randn(40, 9), torch.randint(0, 3, (40,))
first, second = nn.Linear(9, 16), nn.Linear(16, 3)
opt = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.01)
for epoch in range(8):
    kept = adj * (torch.rand_like(adj) > 0.2)
    inv = kept.sum(1).pow(-0.5)
    inv.masked_fill_(inv == float("inf"), 0)
    norm = inv[:, None] * kept * inv[None, :]
    loss = F.cross_entropy(second(norm @ first(feats).relu()), labels)
    opt.zero_grad()
    loss.backward()
    opt.step()
