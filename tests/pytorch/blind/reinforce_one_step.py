"""An episode of one step has no standard deviation for normalizing its returns.

expect: harmful step=5 phase=forward root=formula|data
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

policy = nn.Sequential(nn.Linear(4, 16), nn.Tanh(), nn.Linear(16, 2))
opt = torch.optim.Adam(policy.parameters(), lr=0.01)


def discounted(rewards, gamma=0.99):
    total, out = 0.0, []
    for r in reversed(rewards):
        total = r + gamma * total
        out.insert(0, total)
    return torch.tensor(out)


for length in [9, 14, 6, 11, 4, 1]:
    dist = torch.distributions.Categorical(logits=policy(torch.randn(length, 4)), validate_args=False)
    action = dist.sample()
    returns = discounted([1.0] * length)
    spread = returns.std()  # origin
    returns = (returns - returns.mean()) / (spread + 1e-8)
    loss = -(dist.log_prob(action) * returns).sum()
    opt.zero_grad()
    loss.backward()
    opt.step()
