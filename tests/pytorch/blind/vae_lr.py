"""A VAE trained with Adam at a huge rate overflows its variance.

expect: harmful step=2 phase=forward root=learning_rate
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class VAE(nn.Module):
    def __init__(self):
        super().__init__()
        self.enc = nn.Sequential(nn.Linear(30, 64), nn.ReLU(), nn.Linear(64, 8))
        self.dec = nn.Sequential(nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 30))

    def forward(self, x):
        mu, logvar = self.enc(x).chunk(2, dim=1)
        var = logvar.exp()  # origin
        z = mu + (0.5 * logvar).exp() * torch.randn_like(mu)
        kl = 0.5 * (var + mu**2 - 1 - logvar).sum(1)
        return F.binary_cross_entropy_with_logits(self.dec(z), x) * 30 + kl.mean()


model = VAE()
opt = torch.optim.Adam(model.parameters(), lr=3.0)
for x in (torch.rand(256, 30) < 0.4).float().split(32):
    loss = model(x)
    opt.zero_grad()
    loss.backward()
    opt.step()
