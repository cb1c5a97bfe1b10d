"""A hand-written normalized SGD divides by the zero gradient norm of a batch that meets every margin.

expect: harmful step=3 phase=update root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class NormalizedSGD(torch.optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                p.sub_(p.grad / p.grad.norm(), alpha=group["lr"])  # origin


y = torch.randint(0, 2, (400,)).float() * 2 - 1
x = 0.3 * torch.randn(400, 4) + y[:, None]
svm = nn.Linear(4, 1, bias=False)
opt = NormalizedSGD(svm.parameters(), lr=0.15)
for xb, yb in zip(x.split(20), y.split(20)):
    loss = F.relu(1 - yb * svm(xb).squeeze(1)).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
