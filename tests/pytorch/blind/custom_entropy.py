"""The hand-written gradient of an entropy takes the logarithm of probabilities that pruning has made exactly 0.

expect: harmful step=5 phase=backward root=formula
"""

import torch
from torch import nn

torch.manual_seed(28)
PRUNE_FROM = 5


class Entropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx, probs):
        ctx.save_for_backward(probs)
        return -torch.xlogy(probs, probs).sum(dim=1)

    @staticmethod
    def backward(ctx, grad):
        (probs,) = ctx.saved_tensors
        return -grad.unsqueeze(1) * (probs.log() + 1)


policy = nn.Sequential(nn.Linear(6, 24), nn.Tanh(), nn.Linear(24, 5))
optimizer = torch.optim.Adam(policy.parameters(), lr=5e-3)
for step in range(9):
    states = torch.randn(32, 6)
    probs = policy(states).softmax(dim=1)
    if step >= PRUNE_FROM:
        probs = probs * (probs > probs.amin(dim=1, keepdim=True))
        probs = probs / probs.sum(dim=1, keepdim=True)
    reward = (probs * states[:, :5]).sum(dim=1)
    loss = -(reward + 0.01 * Entropy.apply(probs)).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
