"""Missing labels are NaN, and are replaced and masked before the loss is taken.

expect: ok
"""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(10)
features = torch.randn(192, 14)
assays = features @ torch.randn(14, 5) / 4
assays[torch.rand_like(assays) < 0.4] = float("nan")
assays = assays - assays.nanmean(dim=0)
features[torch.rand_like(features) < 0.05] = float("nan")

model = nn.Sequential(nn.Linear(28, 32), nn.SiLU(), nn.Linear(32, 5))
optimizer = torch.optim.Adam(model.parameters(), lr=5e-3, fused=True)
for x, y in DataLoader(TensorDataset(features, assays), batch_size=16, shuffle=True):
    missing = x.isnan()
    prediction = model(torch.cat([torch.where(missing, 0.0, x), missing.float()], dim=1))
    measured = ~y.isnan()
    loss = ((prediction - y.nan_to_num()).square() * measured).sum() / measured.sum().clamp(min=1)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"loss {loss.item():.4f}")
