"""A fixed loss scale overflows the float16 gradient on a small last batch.

expect: harmful step=5 phase=backward root=precision
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

LOSS_SCALE = 2.0**17
x = 0.5 * torch.randn(5 * 128 + 1, 12)
y = torch.randint(0, 10, (len(x),))
hidden, out = nn.Linear(12, 24), nn.Linear(24, 10)
params = [*hidden.parameters(), *out.parameters()]
opt = torch.optim.SGD(params, lr=0.05)
for xb, yb in DataLoader(TensorDataset(x, y), batch_size=128):
    with torch.autocast("cpu", dtype=torch.float16):
        logits = out(hidden(xb).tanh())
    loss = F.cross_entropy(logits.float(), yb)  # origin
    opt.zero_grad()
    (loss * LOSS_SCALE).backward()
    for p in params:
        p.grad.div_(LOSS_SCALE)
    opt.step()
    print(len(xb), loss.item())
