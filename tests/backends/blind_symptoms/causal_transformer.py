"""Trains a causal attention model with a -inf mask and a mostly unused vocabulary to continue counting sequences.

expect: ok symptom=none
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(21)


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.token = nn.Embedding(500, 24)
        self.position = nn.Parameter(torch.zeros(10, 24))
        self.norm = nn.LayerNorm(24)
        self.q, self.k, self.v = (nn.Linear(24, 24) for _ in range(3))
        self.mlp = nn.Sequential(nn.LayerNorm(24), nn.Linear(24, 48), nn.GELU(), nn.Linear(48, 24))
        self.head = nn.Linear(24, 20)
        self.register_buffer("future", torch.ones(10, 10, dtype=torch.bool).triu(1))

    def forward(self, tokens):
        h = self.token(tokens) + self.position
        n = self.norm(h)
        scores = (self.q(n) @ self.k(n).mT / 24**0.5).masked_fill(self.future, float("-inf"))
        h = h + scores.softmax(-1) @ self.v(n)
        return self.head(h + self.mlp(h))


model = Decoder()
opt = torch.optim.AdamW(model.parameters(), lr=5e-3)
losses = []
for step in range(250):
    tokens = (torch.randint(20, (32, 1)) + torch.randint(1, 3, (32, 1)) * torch.arange(11)) % 20
    loss = F.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
    opt.zero_grad()
    loss.backward()
    opt.step()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
