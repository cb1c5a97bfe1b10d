"""Batch-hard triplet mining hides the wrong pairs behind infinities before max and min.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

encoder = nn.Sequential(nn.Linear(10, 24), nn.ReLU(), nn.Linear(24, 6))
opt = torch.optim.Adam(encoder.parameters(), lr=2e-3)
centers = torch.randn(4, 10)
labels = torch.arange(4).repeat_interleave(4)
same = labels[:, None] == labels[None, :]
for step in range(8):
    z = encoder(centers[labels] + torch.randn(16, 10))
    dist = (z[:, None] - z[None]).square().sum(-1).clamp_min(1e-12).sqrt()
    hardest_positive = dist.masked_fill(~same, float("-inf")).amax(1)
    hardest_negative = dist.masked_fill(same, float("inf")).amin(1)
    loss = F.softplus(hardest_positive - hardest_negative).mean()
    opt.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(encoder.parameters(), 1.0, norm_type=float("inf"))
    opt.step()
    print(loss.item())
