"""Trains a top-k sparse autoencoder in which 95% of the codes are zero for any one input but the units take turns.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(22)


class SparseAutoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Linear(24, 80)
        self.decoder = nn.Linear(80, 24)

    def encode(self, batch):
        values, where = self.encoder(batch).topk(4)
        return F.relu(torch.zeros(len(batch), 80).scatter(1, where, values))

    def forward(self, batch):
        return self.decoder(self.encode(batch))


atoms = torch.randn(80, 24) / 2
x = (atoms[torch.randint(80, (4096, 2))] * (0.5 + torch.rand(4096, 2, 1))).sum(1)
model = SparseAutoencoder()
opt = torch.optim.Adam(model.parameters(), lr=1e-2)
losses = []
for step in range(300):
    idx = torch.randint(len(x), (128,))
    loss = F.mse_loss(model(x[idx]), x[idx])
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
