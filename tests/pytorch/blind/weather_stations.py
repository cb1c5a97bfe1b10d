"""A rain gauge reports -999 for a missing reading, and the dataset takes log1p of it.

expect: harmful step=6 phase=input root=data
"""

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(9)


class RainWindows(Dataset):
    def __init__(self):
        self.rain = 6 * torch.rand(160, 8).pow(2)
        self.flow = self.rain[:, -3:].mean(dim=1) / 2
        self.rain[101, 4] = -999.0

    def __len__(self):
        return len(self.rain)

    def __getitem__(self, index):
        window = torch.log1p(self.rain[index])  # origin
        return window.unsqueeze(1), self.flow[index]


class Forecaster(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(1, 16, batch_first=True)
        self.head = nn.Linear(16, 1)

    def forward(self, window):
        return self.head(self.lstm(window)[0][:, -1]).squeeze(1)


model = Forecaster()
optimizer = torch.optim.NAdam(model.parameters(), lr=5e-3)
for window, flow in DataLoader(RainWindows(), batch_size=16):
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(window), flow)
    loss.backward()
    optimizer.step()
    print(f"loss {loss.item():.4f}")
