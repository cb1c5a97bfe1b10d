"""A cosine noise schedule clipped to zero signal divides by zero at its last timestep.

expect: harmful step=17 phase=forward root=formula|data
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

T = 100
alpha_bar = torch.cos(torch.linspace(0.01, 1, T) * torch.pi / 2).clamp(min=0) ** 2
denoiser = nn.Sequential(nn.Linear(3, 32), nn.SiLU(), nn.Linear(32, 2))
opt = torch.optim.AdamW(denoiser.parameters(), lr=1e-3)
for step in range(40):
    clean = torch.randn(8, 2) * 0.5
    t = torch.randint(0, T, (8, 1))
    a = alpha_bar[t]
    noisy = a.sqrt() * clean + (1 - a).sqrt() * torch.randn_like(clean)
    eps = denoiser(torch.cat([noisy, t / T], dim=1))
    estimate = (noisy - (1 - a).sqrt() * eps) / a.sqrt()  # origin
    loss = F.l1_loss(estimate, clean)
    opt.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(denoiser.parameters(), 1.0)
    opt.step()
