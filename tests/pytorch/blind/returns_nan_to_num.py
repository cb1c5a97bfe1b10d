"""Percentage changes from a zero volume are NaN or Inf and are cleaned before an LSTM sees them.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

volume = torch.poisson(torch.full((96, 13, 2), 2.0))
lstm, head = nn.LSTM(2, 12, batch_first=True), nn.Linear(12, 2)
opt = torch.optim.Adam([*lstm.parameters(), *head.parameters()], lr=3e-3)


def changes(v):
    pct = v.diff(dim=1) / v[:, :-1]
    return pct.nan_to_num_(nan=0.0, posinf=3.0).clamp_(-3, 3)


for batch in volume.split(16):
    pct = changes(batch)
    out, _ = lstm(pct[:, :-1])
    loss = F.mse_loss(head(out), pct[:, 1:])
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
