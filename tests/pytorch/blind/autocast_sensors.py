"""A sensor's error code of 999999 is left among standardised readings, and overflows in float16 autocast.

expect: harmful step=7 phase=forward root=data
"""

import numpy as np
import torch
from torch import nn

torch.manual_seed(23)
rng = np.random.default_rng(23)
readings = rng.normal(size=(320, 9)).astype(np.float32)
faulty = (readings[:, 0] + readings[:, 1] > 0).astype(np.float32)
readings[237, 5] = 999999


class Monitor(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(9, 24)
        self.norm = nn.LayerNorm(24)
        self.head = nn.Linear(24, 1)

    def forward(self, x):
        x = self.project(x)  # origin
        return self.head(self.norm(x).relu()).squeeze(1)


model = Monitor()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
for x, y in zip(torch.from_numpy(readings).split(32), torch.from_numpy(faulty).split(32)):
    with torch.autocast("cpu", dtype=torch.float16):
        loss = nn.functional.binary_cross_entropy_with_logits(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"loss {loss.item():.4f}")
