"""When the images grow, the sum of their ordinary squared pixel errors no longer fits in float16.

expect: harmful step=4 phase=forward root=precision
"""

import torch
from torch import nn

torch.manual_seed(26)
DTYPE = torch.float16
model = nn.Sequential(nn.Conv2d(3, 4, 1), nn.Tanh(), nn.Conv2d(4, 3, 1)).to(DTYPE)
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for step, side in enumerate([16, 16, 32, 32, 64, 64, 64]):
    clean = torch.randn(8, 3, side, side)
    noisy = (clean + 0.2 * torch.randn_like(clean)).to(DTYPE)
    error = (model(noisy) - clean.to(DTYPE)).square()
    total = error.sum()  # origin
    loss = total / error.numel()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} side {side} loss {loss.item():.4f}")
