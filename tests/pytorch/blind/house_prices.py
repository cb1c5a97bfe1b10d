"""One listing has no floor area, and the NaN that stands for it is fed to the model.

expect: harmful step=4 phase=input root=data
"""

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(1)
rng = np.random.default_rng(1)
records = [{"area": rng.uniform(40, 200), "rooms": rng.integers(1, 7), "age": rng.uniform(0, 90)} for _ in range(256)]
prices = np.array([0.01 * r["area"] + 0.1 * r["rooms"] - 0.005 * r["age"] for r in records], dtype=np.float32)
del records[141]["area"]
table = np.array([[r.get(key) for key in ("area", "rooms", "age")] for r in records], dtype=np.float32)
table = (table - np.nanmean(table, axis=0)) / np.nanstd(table, axis=0)

loader = DataLoader(TensorDataset(torch.from_numpy(table), torch.from_numpy(prices)), batch_size=32)
model = nn.Sequential(nn.Linear(3, 32), nn.ReLU(), nn.Linear(32, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
for features, price in loader:
    optimizer.zero_grad()
    loss = nn.functional.smooth_l1_loss(model(features).squeeze(1), price)
    loss.backward()
    optimizer.step()
    print(f"loss {loss.item():.4f}")
