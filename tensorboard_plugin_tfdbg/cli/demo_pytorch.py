"""Trains a small classifier, with a loss that goes NaN. Usage: python train.py LOGDIR"""

import sys

import torch
from torch import nn

import tensorboard_plugin_tfdbg as tfdbg

# Four well-separated clusters of points, one per class.
torch.manual_seed(0)
classes = torch.randint(4, (1280,))
points = torch.randn(4, 8)[classes] * 2 + torch.randn(1280, 8)
batches = zip(points.split(64), torch.eye(4)[classes].split(64), strict=True)

model = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 4))
optimizer = torch.optim.Adam(model.parameters(), lr=0.2)


def cross_entropy(labels: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    probs = logits.softmax(dim=1)
    log_probs = torch.log(probs)
    return -(labels * log_probs).sum(dim=1).mean()


tfdbg.record(sys.argv[1])
for step, (inputs, labels) in enumerate(batches):
    loss = cross_entropy(labels, model(inputs))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 2 == 0:
        print(f"step {step:2}  loss {loss.item():.4f}")
