"""An HMM's forbidden transitions are log zero inside a logsumexp that always has a finite term.

expect: ok
"""

import numpy as np
import torch
import torch.nn as nn

torch.manual_seed(0)

allowed = torch.tensor([[1.0, 1, 0], [0, 1, 1], [1, 0, 1]])
transition = nn.Parameter(torch.zeros(3, 3))
emission = nn.Parameter(0.1 * torch.randn(3, 6))
opt = torch.optim.Adam([transition, emission], lr=0.05)


def log_likelihood(symbols):
    log_a = (transition + allowed.log()).log_softmax(1)
    log_b = emission.log_softmax(1).T
    alpha = log_b[symbols[:, 0]] - np.log(3)
    for t in range(1, symbols.size(1)):
        alpha = torch.logsumexp(alpha[:, :, None] + log_a, dim=1) + log_b[symbols[:, t]]
    return alpha.logsumexp(1)


for step in range(7):
    loss = -log_likelihood(torch.randint(0, 6, (10, 8))).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
