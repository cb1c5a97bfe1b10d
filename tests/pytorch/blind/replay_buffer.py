"""A replay buffer is allocated with torch.empty and NaN rewards, and only filled rows are sampled.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

states = torch.empty(500, 6)
actions = torch.empty(500, dtype=torch.long)
rewards = torch.full((500,), float("nan"))
q = nn.Sequential(nn.Linear(6, 24), nn.ReLU(), nn.Linear(24, 3))
opt = torch.optim.RMSprop(q.parameters(), lr=1e-3)
size = 0
for step in range(10):
    new = slice(size, size + 16)
    states[new] = torch.randn(16, 6)
    actions[new] = torch.randint(0, 3, (16,))
    rewards[new] = states[new, 0] * actions[new]
    size += 16
    rows = torch.randint(0, size, (12,))
    value = q(states[rows]).gather(1, actions[rows, None]).squeeze(1)
    loss = F.huber_loss(value, rewards[rows])
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(rewards.nanmean().item())
