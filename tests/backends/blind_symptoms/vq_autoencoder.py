"""Trains a vector-quantised autoencoder without the straight-through or commitment term, so the encoder never learns.

expect: ok symptom=no_gradient
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(4)


class Autoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(24, 32), nn.ReLU(), nn.Linear(32, 6))
        self.codebook = nn.Embedding(16, 6)
        nn.init.normal_(self.codebook.weight, std=0.2)
        self.decoder = nn.Sequential(nn.Linear(6, 32), nn.GELU(), nn.Linear(32, 24))

    def forward(self, batch):
        z = self.encoder(batch)
        code = self.codebook(torch.cdist(z, self.codebook.weight).argmin(1))
        return self.decoder(code), F.mse_loss(code, z.detach())


x = torch.randn(12, 24)[torch.randint(12, (1024,))] + 0.3 * torch.randn(1024, 24)
model = Autoencoder()
opt = torch.optim.Adam(model.parameters(), lr=3e-3)
losses = []
for step in range(200):
    idx = torch.randint(len(x), (64,))
    rebuilt, codebook_loss = model(x[idx])
    loss = F.mse_loss(rebuilt, x[idx]) + codebook_loss
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
