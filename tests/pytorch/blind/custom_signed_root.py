"""A custom signed square root divides by zero in its backward when a feature is exactly zero.

expect: harmful step=2 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class SignedRoot(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        root = x.abs().sqrt()
        ctx.save_for_backward(root)
        return x.sign() * root

    @staticmethod
    def backward(ctx, grad):
        (root,) = ctx.saved_tensors
        return grad / (2 * root)  # origin


counts = torch.randint(1, 9, (96, 10)).float()
counts[37, 4] = 0
labels = torch.randint(0, 3, (96,))
idf = nn.Parameter(torch.ones(10))
head = nn.Linear(10, 3)
opt = torch.optim.Adagrad([idf, *head.parameters()], lr=0.02)
for x, y in zip(counts.split(16), labels.split(16)):
    feats = SignedRoot.apply(x * idf)
    loss = F.cross_entropy(head(feats), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
