"""An output bias is initialized from log class counts, one of which is zero.

expect: harmful step=0 phase=forward root=state
"""

import numpy as np
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

rng = np.random.default_rng(0)
labels = rng.choice([0, 1, 2, 4], size=128)
features = rng.normal(size=(128, 10)).astype("float32")
prior = np.bincount(labels, minlength=5) / len(labels)
model = nn.Sequential(nn.Linear(10, 16), nn.ReLU(), nn.Linear(16, 5))
with torch.no_grad():
    model[2].bias.copy_(torch.from_numpy(np.log(prior)))
criterion = nn.CrossEntropyLoss(label_smoothing=0.1)
opt = torch.optim.SGD(model.parameters(), lr=0.05, weight_decay=1e-4)
data = TensorDataset(torch.from_numpy(features), torch.from_numpy(labels))
for x, y in DataLoader(data, batch_size=32):
    loss = criterion(model(x), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
