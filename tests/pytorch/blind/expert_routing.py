"""A mixture of experts routes with top-k logits scattered into a tensor of -inf.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Mixture(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = nn.Linear(8, 4)
        self.experts = nn.ModuleList(nn.Linear(8, 3) for _ in range(4))

    def forward(self, x):
        logits = self.gate(x)
        top, index = logits.topk(2, dim=1)
        weights = torch.full_like(logits, float("-inf")).scatter(1, index, top).softmax(1)
        return torch.einsum("be,bec->bc", weights, torch.stack([e(x) for e in self.experts], 1))


model = torch.compile(Mixture(), backend="aot_eager")
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for step in range(6):
    x = torch.randn(16, 8)
    loss = F.cross_entropy(model(x), x[:, :3].argmax(1))
    opt.zero_grad()
    loss.backward()
    opt.step()
