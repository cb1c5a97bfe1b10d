"""An angular loss clamps the cosine to exactly one, where acos has an infinite slope.

expect: harmful step=5 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)


class Refiner(nn.Module):
    def __init__(self):
        super().__init__()
        self.delta = nn.Linear(4, 3, bias=False)

    def forward(self, heading, motion):
        return F.normalize(heading + self.delta(motion), dim=1)


heading = F.normalize(torch.randn(64, 3), dim=1)
motion = torch.randn(64, 4)
target = F.normalize(heading + 0.3 * motion[:, :3], dim=1)
heading[43] = target[43] = torch.tensor([0.0, 0.0, 1.0])  # the device is at rest
motion[43] = 0
model = Refiner()
opt = torch.optim.Adam(model.parameters(), lr=5e-3)
for h, m, t in DataLoader(TensorDataset(heading, motion, target), batch_size=8):
    cosine = (model(h, m) * t).sum(1).clamp(-1, 1)
    angle = torch.acos(cosine)  # origin
    opt.zero_grad()
    angle.mean().backward()
    opt.step()
