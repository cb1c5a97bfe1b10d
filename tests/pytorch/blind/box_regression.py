"""One annotation has its corners swapped, so its width is negative when the loss takes its logarithm.

expect: harmful step=3 phase=forward root=data
"""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(19)
ACCUMULATE = 3
corner = 20 * torch.rand(144, 2)
size = 8 + 24 * torch.rand(144, 2)
boxes = torch.cat([corner, corner + size], dim=1)
features = (boxes / 25 - 1) @ torch.randn(4, 16) / 2
boxes[83] = boxes[83, [2, 1, 0, 3]]


class BoxHead(nn.Module):
    def __init__(self, anchor=16.0):
        super().__init__()
        self.anchor = anchor
        self.net = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 4))

    def forward(self, features, boxes):
        deltas = self.net(features)
        centre = (boxes[:, :2] + boxes[:, 2:]) / (2 * self.anchor) - 1
        extent = torch.log((boxes[:, 2:] - boxes[:, :2]) / self.anchor)  # origin
        return nn.functional.smooth_l1_loss(deltas, torch.cat([centre, extent], dim=1))


model = BoxHead()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, fused=True)
for index, batch in enumerate(DataLoader(TensorDataset(features, boxes), batch_size=8)):
    loss = model(*batch) / ACCUMULATE
    loss.backward()
    if (index + 1) % ACCUMULATE == 0:
        optimizer.step()
        optimizer.zero_grad()
        print(f"batch {index} loss {loss.item() * ACCUMULATE:.4f}")
