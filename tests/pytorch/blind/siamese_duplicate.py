"""A hand-written Euclidean distance has no gradient for a pair of identical items.

expect: harmful step=4 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

left, right = torch.randn(128, 12), torch.randn(128, 12)
same = (torch.rand(128) < 0.5).float()
right[70], same[70] = left[70], 1.0
tower = nn.Sequential(nn.Linear(12, 24), nn.Tanh(), nn.Linear(24, 6))
opt = torch.optim.AdamW(tower.parameters(), lr=2e-3, foreach=True)


def contrastive(a, b, label, margin=1.0):
    squared = (a - b).pow(2).sum(dim=1)
    dist = squared.sqrt()  # origin
    return (label * squared + (1 - label) * F.relu(margin - dist) ** 2).mean()


for a, b, label in DataLoader(TensorDataset(left, right, same), batch_size=16):
    loss = contrastive(tower(a), tower(b), label)
    opt.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(tower.parameters(), 1.0)
    opt.step()
    print(loss.item())
