"""The schedule multiplies the learning rate by 10 where it should divide it, and the regression diverges.

expect: harmful step=11 phase=forward root=learning_rate
"""

import torch
from torch import nn

torch.manual_seed(8)
inputs = torch.randn(128, 10)
targets = inputs @ torch.randn(10, 1) + 0.1 * torch.randn(128, 1)
model = nn.Sequential(nn.Linear(10, 32), nn.LeakyReLU(0.1), nn.Linear(32, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.5, fused=True)
scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, milestones=[5, 7], gamma=10)
for epoch in range(20):
    optimizer.zero_grad()
    prediction = model(inputs)
    loss = nn.functional.mse_loss(prediction, targets)  # origin
    loss.backward()
    optimizer.step()
    scheduler.step()
    print(f"epoch {epoch} loss {loss.item():.4g}")
