"""A fill value of 1e30 left in one target overflows the squared error.

expect: harmful step=7 phase=forward root=data
"""

import numpy as np
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

rng = np.random.default_rng(3)
weather = rng.normal(size=(320, 6)).astype("float32")
temperature = weather[:, :2].sum(1)
temperature[231] = 1e30
data = TensorDataset(torch.tensor(weather), torch.tensor(temperature))
model = nn.Sequential(nn.Linear(6, 16), nn.LayerNorm(16), nn.ReLU(), nn.Linear(16, 1))
opt = torch.optim.Adam(model.parameters(), lr=3e-3, fused=True)
criterion = nn.MSELoss()
history = []
for x, y in DataLoader(data, batch_size=32):
    pred = model(x).view(-1)
    loss = criterion(pred, y)  # origin
    opt.zero_grad(set_to_none=True)
    loss.backward()
    opt.step()
    history.append(loss.item())
print(history)
