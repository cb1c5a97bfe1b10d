"""A compiled contrastive loss exponentiates similarities that overflow as the temperature is annealed.

expect: harmful step=4 phase=forward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

encoder = nn.Sequential(nn.Linear(20, 32), nn.ReLU(), nn.Linear(32, 8))
opt = torch.optim.Adam(encoder.parameters(), lr=1e-3)


@torch.compile(backend="aot_eager")
def info_nce(a, b, temperature):
    za, zb = F.normalize(encoder(a), dim=1), F.normalize(encoder(b), dim=1)
    sim = torch.exp(za @ zb.T / temperature)  # origin
    return -torch.log(sim.diagonal() / sim.sum(1)).mean()


for t in [0.2, 0.1, 0.05, 0.02, 0.01, 0.01]:
    x = torch.randn(16, 20)
    view_a, view_b = x + 0.05 * torch.randn_like(x), x + 0.05 * torch.randn_like(x)
    loss = info_nce(view_a, view_b, torch.tensor(t))
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(t, loss.item())
