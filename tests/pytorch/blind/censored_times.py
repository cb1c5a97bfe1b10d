"""Event times of inf stand for censoring and are cut to the horizon, with losses logged into a NaN-filled table.

expect: ok
"""

import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)

x = torch.randn(120, 5)
event_time = torch.empty(120).exponential_() * torch.exp(-0.5 * x[:, 0])
event_time[event_time > 2] = float("inf")
weight = nn.Parameter(torch.empty(5))
nn.init.normal_(weight, std=0.1)
opt = torch.optim.Adam([weight], lr=0.05)
history = torch.full((2, 6), float("nan"))
for epoch in range(2):
    for i, (xb, tb) in enumerate(DataLoader(TensorDataset(x, event_time), batch_size=20)):
        log_hazard = xb @ weight
        observed = tb.isfinite().float()
        loss = (log_hazard.exp() * tb.clamp(max=2.0) - observed * log_hazard).mean()
        opt.zero_grad()
        loss.backward()
        opt.step()
        history[epoch, i] = loss.detach()
    print(history.mean(1))
