"""Plain gradient descent on a summed loss takes steps that are far too large, and the factors blow up.

expect: harmful step=6 phase=forward root=learning_rate
"""

import torch

torch.manual_seed(30)
LEARNING_RATE = 0.04
ratings = (3 + torch.randn(40, 3) @ torch.randn(3, 30) / 2).clamp(1, 5).round()
users = (0.1 * torch.randn(40, 4)).requires_grad_()
films = (0.1 * torch.randn(30, 4)).requires_grad_()
optimizer = torch.optim.SGD([users, films], lr=LEARNING_RATE, foreach=True)
for step in range(15):
    residual = users @ films.T - ratings  # origin
    loss = residual.square().sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4g}")
