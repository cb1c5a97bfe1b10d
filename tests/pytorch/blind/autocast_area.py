"""A product of box sides in pixels overflows float16 under autocast once the images grow.

expect: harmful step=4 phase=forward root=precision
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

head = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 2), nn.Sigmoid())
opt = torch.optim.SGD(head.parameters(), lr=0.01)
sizes = [192] * 2 + [256] * 2 + [640] * 3


def area_loss(wh, target_wh):
    area = wh[:, 0] * wh[:, 1]  # origin
    target_area = target_wh.prod(dim=1)
    return F.l1_loss(area.float().log(), target_area.log())


for size in sizes:
    feats = torch.randn(24, 16)
    target = (0.3 + 0.4 * torch.rand(24, 2)) * size
    with torch.autocast("cpu", dtype=torch.float16):
        loss = area_loss(head(feats) * size, target)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(size, loss.item())
