"""A per-class recall loss divides zero by zero when a batch lacks the rare class, under gradient accumulation.

expect: harmful step=2 phase=forward root=formula|data
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

net = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 3, 1))
opt = torch.optim.RMSprop(net.parameters(), lr=1e-3)
scans = torch.randn(24, 1, 12, 12)
masks = (scans[:, 0] > 0).long()
for i in range(24):
    if i not in (14, 15):
        masks[i, 4:7, 4:7] = 2


def recall_loss(logits, mask):
    target = F.one_hot(mask, 3).permute(0, 3, 1, 2).float()
    hits = (logits.softmax(1) * target).sum((0, 2, 3))
    recall = hits / target.sum((0, 2, 3))  # origin
    return 1 - recall.mean()


for i, (x, m) in enumerate(DataLoader(TensorDataset(scans, masks), batch_size=2)):
    (recall_loss(net(x), m) / 3).backward()
    if (i + 1) % 3 == 0:
        opt.step()
        opt.zero_grad()
