"""torch.where hides the power of negative values in the forward pass, but not in the gradient.

expect: harmful step=0 phase=backward root=formula
"""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

torch.manual_seed(22)


def to_srgb(linear):
    curved = linear.pow(1 / 2.4)  # origin
    return torch.where(linear > 0.0031308, 1.055 * curved - 0.055, 12.92 * linear)


class Enhancer(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 8, 3, padding=1)
        self.tail = nn.Conv2d(8, 3, 3, padding=1)

    def render(self, hidden, image):
        return to_srgb(image + self.tail(hidden.relu()))

    def forward(self, image):
        return checkpoint(self.render, self.stem(image), image, use_reentrant=False)


model = Enhancer()
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
for step in range(6):
    bright = torch.rand(4, 3, 8, 8)
    loss = nn.functional.l1_loss(model(0.5 * bright), to_srgb(bright))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
