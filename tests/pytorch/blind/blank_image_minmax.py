"""A blank image is min-max scaled in place, dividing zero by zero.

expect: harmful step=3 phase=forward root=data|formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

images = torch.randint(0, 256, (48, 1, 10, 10), dtype=torch.uint8)
images[29] = 0
labels = torch.randint(0, 2, (48,))
model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(64, 2))
opt = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, nesterov=True)


def rescale_(batch):
    flat = batch.view(len(batch), -1)
    flat -= flat.amin(1, keepdim=True)
    flat /= flat.amax(1, keepdim=True)  # origin


for x, y in DataLoader(TensorDataset(images, labels), batch_size=8):
    x = x.float()
    rescale_(x)
    loss = F.cross_entropy(model(x), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
