"""Plain SGD with a rate copied from Adadelta diverges on standardized data.

expect: harmful step=4 phase=forward root=learning_rate
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

x = torch.randn(512, 10)
y = x @ torch.randn(10, 1) + 0.1 * torch.randn(512, 1)
loader = DataLoader(TensorDataset(x, y), batch_size=64, shuffle=True)
model = nn.Sequential(
    nn.Linear(10, 64),
    nn.LeakyReLU(0.2, inplace=True),
    nn.Linear(64, 64),
    nn.LeakyReLU(0.2, inplace=True),
    nn.Linear(64, 1),
)
opt = torch.optim.SGD(model.parameters(), lr=1.0)
for epoch in range(3):
    for xb, yb in loader:
        opt.zero_grad()
        loss = F.mse_loss(model(xb), yb)
        loss.backward()
        opt.step()
    print(epoch, loss.item())
