"""A gap in a sensor log reaches the model through a DataLoader with workers.

expect: harmful step=5 phase=input root=data
"""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(0)


class Windows(Dataset):
    def __init__(self):
        rng = np.random.default_rng(0)
        self.log = rng.normal(size=(1280, 3)).astype("float32")
        self.log[833:836, 1] = np.nan

    def __len__(self):
        return len(self.log) // 10

    def __getitem__(self, i):
        window = self.log[i * 10 : (i + 1) * 10]
        return torch.from_numpy(window[:-1]), torch.from_numpy(window[-1])


def main():
    model = nn.Sequential(nn.Flatten(), nn.Linear(27, 32), nn.ReLU(), nn.Linear(32, 3))
    opt = torch.optim.Adam(model.parameters(), lr=1e-3)
    for x, y in DataLoader(Windows(), batch_size=16, num_workers=2):
        opt.zero_grad()
        loss = F.smooth_l1_loss(model(x), y)
        loss.backward()
        opt.step()
        print(loss.item())


if __name__ == "__main__":
    main()
