"""A rate of exactly one is outside the support of a Beta likelihood.

expect: harmful step=5 phase=forward root=data|formula
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

x = torch.randn(200, 6)
rate = torch.sigmoid(x[:, 0] + 0.3 * torch.randn(200))
rate[131] = 1.0
net = nn.Sequential(nn.Linear(6, 16), nn.Tanh(), nn.Linear(16, 2), nn.Softplus())
opt = torch.optim.Adam(net.parameters(), lr=5e-3)


def negative_log_likelihood(params, observed):
    alpha, beta = (params + 1).unbind(1)
    dist = torch.distributions.Beta(alpha, beta, validate_args=False)
    return -dist.log_prob(observed).mean()  # origin


for xb, yb in zip(x.split(25), rate.split(25)):
    loss = negative_log_likelihood(net(xb), yb)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
