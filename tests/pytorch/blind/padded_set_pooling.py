"""Attention pooling masks padding with -Inf, and every set has at least one real element.

expect: ok
"""

import torch
from torch import nn

torch.manual_seed(2)


class SetRegressor(nn.Module):
    def __init__(self):
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(5, 24), nn.GELU())
        self.score = nn.Linear(24, 1, bias=False)
        self.head = nn.Linear(48, 1)

    def forward(self, items, padding):
        hidden = self.encode(items)
        scores = self.score(hidden).masked_fill(padding, float("-inf"))
        attended = (scores.log_softmax(dim=1).exp() * hidden).sum(dim=1)
        strongest = hidden.masked_fill(padding, float("-inf")).amax(dim=1)
        return self.head(torch.cat([attended, strongest], dim=1)).squeeze(1)


model = SetRegressor()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3, foreach=True)
best = torch.tensor(float("inf"))
for step in range(12):
    items = torch.randn(16, 9, 5)
    padding = (torch.arange(9) >= torch.randint(1, 10, (16, 1))).unsqueeze(2)
    target = items.masked_fill(padding, 0)[..., 0].sum(dim=1) / 3
    loss = nn.functional.mse_loss(model(items, padding), target)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    best = torch.minimum(best, loss.detach())
print(f"best loss {best.item():.4f}")
