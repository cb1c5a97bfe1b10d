"""Depth holes marked NaN are masked only after the squared error, so the loss is finite and its gradient is not.

expect: harmful step=3 phase=input root=data
"""

import numpy as np
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

rng = np.random.default_rng(5)
rgb = rng.random((24, 3, 8, 8), dtype="float32")
depth = 1 + rgb.mean(1, keepdims=True)
depth[13, 0, 2:4, 5:] = np.nan
loader = DataLoader(TensorDataset(torch.from_numpy(rgb), torch.from_numpy(depth)), batch_size=4)
net = nn.Sequential(
    nn.Conv2d(3, 8, 3, padding=1),
    nn.GroupNorm(2, 8),
    nn.ReLU(inplace=True),
    nn.Conv2d(8, 1, 1),
)
opt = torch.optim.Adam(net.parameters(), lr=1e-3)
for image, truth in loader:
    error = (net(image) - truth) ** 2
    loss = error[truth.isfinite()].mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
