"""A replay buffer is allocated with torch.empty, its unused returns are NaN, and only filled rows are sampled.

expect: ok
"""

import torch
from torch import nn

torch.manual_seed(14)


class Replay:
    def __init__(self, capacity):
        self.states = torch.empty(capacity, 6)
        self.returns = torch.full((capacity,), float("nan"))
        self.priority = torch.zeros(capacity)
        self.size = 0

    def add(self, states, returns):
        rows = slice(self.size, self.size + len(states))
        self.states[rows], self.returns[rows], self.priority[rows] = states, returns, returns.abs() + 0.1
        self.size += len(states)

    def sample(self, count):
        rows = torch.distributions.Categorical(logits=self.priority.log()).sample((count,))
        return self.states[rows], self.returns[rows]


replay = Replay(1024)
critic = nn.Sequential(nn.Linear(6, 32), nn.Tanh(), nn.Linear(32, 1))
optimizer = torch.optim.RMSprop(critic.parameters(), lr=3e-3)
for step in range(12):
    seen = torch.randn(24, 6)
    replay.add(seen, seen[:, 0] - 0.5 * seen[:, 1])
    states, returns = replay.sample(16)
    loss = nn.functional.huber_loss(critic(states).squeeze(1), returns)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f} mean return {replay.returns.nanmean().item():.3f}")
