"""The contrastive loss takes the square root of a squared distance, which is 0 when an item is paired with itself.

expect: harmful step=9 phase=backward root=formula
"""

import torch
from torch import nn

torch.manual_seed(3)
labels = torch.arange(240) % 4
items = torch.randn(4, 12)[labels] + 0.5 * torch.randn(240, 12)
encoder = nn.Sequential(nn.Linear(12, 32), nn.Tanh(), nn.Linear(32, 8))
optimizer = torch.optim.RMSprop(encoder.parameters(), lr=1e-3)


def contrastive(left, right, same, margin=1.0):
    squared = (left - right).pow(2).sum(dim=1)
    distance = squared.sqrt()  # origin
    return (same * squared + (1 - same) * (margin - distance).relu().pow(2)).mean()


for step in range(14):
    first, second = torch.randint(0, len(items), (2, 32))
    loss = contrastive(encoder(items[first]), encoder(items[second]), (labels[first] == labels[second]).float())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
