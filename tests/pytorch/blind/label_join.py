"""A failed join leaves a NaN target in one batch of dictionaries.

expect: harmful step=6 phase=input root=data
"""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader

torch.manual_seed(0)

rng = np.random.default_rng(2)
scores = {i: float(rng.normal()) for i in range(120) if i != 77}
records = [{"x": rng.normal(size=9).astype("float32"), "y": np.float32(scores.get(i, np.nan))} for i in range(120)]
model = nn.Sequential(nn.Linear(9, 18), nn.BatchNorm1d(18), nn.ReLU(), nn.Linear(18, 1))
opt = torch.optim.NAdam(model.parameters())
sched = torch.optim.lr_scheduler.StepLR(opt, 4, 0.5)
for batch in DataLoader(records, batch_size=12):
    pred = model(batch["x"]).flatten()
    loss = F.mse_loss(pred, batch["y"])
    opt.zero_grad()
    loss.backward()
    opt.step()
    sched.step()
    print(loss.item())
