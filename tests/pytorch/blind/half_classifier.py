"""The whole model is in float16, where Adam's epsilon and its squared gradients round to 0.

expect: harmful step=0 phase=update root=precision
"""

import torch
from torch import nn

torch.manual_seed(5)
DTYPE = torch.float16
model = nn.Sequential(nn.Linear(20, 48), nn.ReLU(), nn.Linear(48, 48), nn.ReLU(), nn.Linear(48, 5)).to(DTYPE)
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, foreach=True)
criterion = nn.CrossEntropyLoss()
for step in range(6):
    inputs = torch.randn(32, 20)
    labels = inputs[:, :5].argmax(dim=1)
    optimizer.zero_grad()
    loss = criterion(model(inputs.to(DTYPE)).float(), labels)
    loss.backward()
    optimizer.step()  # origin
    print(f"step {step} loss {loss.item():.4f}")
