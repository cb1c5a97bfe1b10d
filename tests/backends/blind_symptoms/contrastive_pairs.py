"""Trains a siamese encoder with AMP; self-pairs put sqrt at 0, so most gradients are invalid and the scaler skips them.

expect: ok symptom=loss_scale_collapse
"""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(1)

labels = torch.randint(6, (64,))
x = torch.randn(6, 20)[labels] + torch.randn(64, 20)
model = nn.Sequential(nn.Linear(20, 48), nn.ReLU(), nn.Linear(48, 8))
opt = torch.optim.Adam(model.parameters(), lr=2e-3)
scaler = torch.amp.GradScaler("cpu")
losses = []
for step in range(160):
    left, right = torch.randint(len(x), (2, 48))
    with torch.autocast("cpu", dtype=torch.float16):
        a, b = model(x[left]), model(x[right])
    dist = (a.float() - b.float()).square().sum(1).sqrt()
    same = (labels[left] == labels[right]).float()
    loss = (same * dist.square() + (1 - same) * F.relu(2 - dist).square()).mean()
    opt.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(opt)
    scaler.update()
    losses.append(loss.item())
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
