"""Missing multi-task targets are NaN and are replaced before the loss sees them.

expect: ok
"""

import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

x = torch.randn(160, 14)
y = x @ torch.randn(14, 5) * 0.3
y[torch.rand_like(y) < 0.35] = float("nan")
center = y.nanmean(dim=0)
model = nn.Sequential(nn.Linear(14, 32), nn.ELU(), nn.Linear(32, 5))
opt = torch.optim.Adam(model.parameters(), lr=3e-3)
for xb, yb in DataLoader(TensorDataset(x, y), batch_size=20, shuffle=True):
    yb = yb - center
    known = ~yb.isnan()
    pred = model(xb)
    target = torch.where(known, yb, pred.detach())
    loss = (pred - target).square().sum() / known.sum()
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item(), (pred.detach() - yb).abs().nanmean().item())
