"""A layer-wise optimizer divides by each gradient's norm, which is 0 behind an adapter's zero-initialised matrix.

expect: harmful step=0 phase=update root=formula
"""

import torch
from torch import nn

torch.manual_seed(11)


class NormalizedSGD(torch.optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            for weight in group["params"]:
                direction = weight.grad / weight.grad.norm()  # origin
                weight.add_(direction, alpha=-group["lr"])


class LowRankAdapter(nn.Module):
    def __init__(self, base, rank=4):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.down = nn.Parameter(0.1 * torch.randn(base.in_features, rank))
        self.up = nn.Parameter(torch.zeros(rank, base.out_features))

    def forward(self, x):
        return self.base(x) + x @ self.down @ self.up


model = nn.Sequential(LowRankAdapter(nn.Linear(16, 24)), nn.GELU(), nn.Linear(24, 3))
optimizer = NormalizedSGD([p for p in model.parameters() if p.requires_grad], lr=0.03)
for step in range(6):
    x = torch.randn(32, 16)
    loss = nn.functional.cross_entropy(model(x), x[:, :3].argmax(dim=1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
