"""A teacher's pruned logits are -inf, and its exact zeros pass safely through kl_div.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint

torch.manual_seed(0)

teacher = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 10)).eval()
student = nn.Sequential(nn.Linear(12, 16), nn.ReLU(), nn.Linear(16, 10))
opt = torch.optim.AdamW(student.parameters(), lr=5e-3, foreach=True)
for step in range(8):
    x = torch.randn(20, 12)
    with torch.no_grad():
        logits = teacher(x)
        logits[logits < logits.topk(3).values[:, -1:]] = float("-inf")
        soft = logits.softmax(1)
        entropy = -(soft * soft.log()).nansum(1).mean()
    log_q = checkpoint(student, x, use_reentrant=False).log_softmax(1)
    loss = F.kl_div(log_q, soft, reduction="batchmean")
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item(), entropy.item())
