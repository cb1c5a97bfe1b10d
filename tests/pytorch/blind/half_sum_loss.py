"""A summed reconstruction loss passes 65504 in float16 when the batch size is ramped up.

expect: harmful step=4 phase=forward root=precision
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

model = nn.Sequential(nn.Linear(256, 16), nn.Tanh(), nn.Linear(16, 256))
opt = torch.optim.SGD(model.parameters(), lr=1e-3)
ramp = [32, 32, 128, 128, 320, 320]


def reconstruction(out, x):
    error = (out - x.to(out.dtype)).abs().square()
    total = error.sum()  # origin
    return total / len(x)


for batch_size in ramp:
    x = torch.randn(batch_size, 256)
    with torch.autocast("cpu", dtype=torch.float16):
        out = model(x)
    loss = reconstruction(out, x)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(batch_size, loss.item())
