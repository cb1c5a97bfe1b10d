"""Unfreezing a float16 embedding table lets RMSprop divide by an epsilon that rounds to zero.

expect: harmful step=3 phase=update root=precision
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

table = nn.Embedding(300, 16).half().requires_grad_(False)
head = nn.Sequential(nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 4))
opt = torch.optim.RMSprop(head.parameters(), lr=1e-3, foreach=True)
tokens = torch.randint(0, 300, (112, 6))
labels = tokens[:, 0] % 4
warmup_steps = 3
for step, (x, y) in enumerate(zip(tokens.split(16), labels.split(16))):
    if step == warmup_steps:
        table.requires_grad_(True)
        opt.add_param_group({"params": table.parameters(), "lr": 1e-4})
    pooled = table(x).float().mean(1)
    loss = F.cross_entropy(head(pooled), y)
    opt.zero_grad()
    loss.backward()
    opt.step()  # origin
    print(step, loss.item())
