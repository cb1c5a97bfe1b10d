"""A refund with a negative amount goes through the log transform of the target.

expect: harmful step=6 phase=forward root=data
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

features = torch.randn(300, 7)
amount = torch.exp(3 + 0.5 * features[:, 0])
amount[190] = -42.5
model = nn.Sequential(nn.Linear(7, 20), nn.SiLU(), nn.Linear(20, 1))
opt = torch.optim.AdamW(model.parameters(), lr=0.01, fused=True)
sched = torch.optim.lr_scheduler.CosineAnnealingLR(opt, T_max=10)


def msle(pred, target):
    log_target = torch.log1p(target)  # origin
    return F.mse_loss(pred.squeeze(1), log_target)


for x, y in zip(features.split(30), amount.split(30)):
    loss = msle(model(x), y)
    loss.backward()
    opt.step()
    sched.step()
    opt.zero_grad()
