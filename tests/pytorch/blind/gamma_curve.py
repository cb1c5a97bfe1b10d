"""A learned exposure followed by a gamma curve has an infinite slope at a black pixel.

expect: harmful step=2 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class ToneMap(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Conv2d(3, 3, 3, padding=1)

    def forward(self, raw):
        linear = raw * self.gain(raw).sigmoid() * 2
        return linear ** (1 / 2.2)  # origin


raw = torch.randint(5, 256, (32, 3, 8, 8)) / 255
raw[19, :, :2] = 0  # letterbox bar
target = raw.sqrt()
model = ToneMap()
opt = torch.optim.Adam(model.parameters(), lr=1e-3, amsgrad=True)
for i, (x, y) in enumerate(zip(raw.split(4), target.split(4))):
    loss = F.l1_loss(model(x), y) / 2
    loss.backward()
    if i % 2 == 1:
        nn.utils.clip_grad_value_(model.parameters(), 1.0)
        opt.step()
        opt.zero_grad()
