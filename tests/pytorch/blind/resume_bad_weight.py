"""A restored checkpoint holds a NaN in one layer's weight.

expect: harmful step=0 phase=input root=state
"""

import io

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


def build():
    return nn.Sequential(nn.Conv1d(2, 8, 3), nn.GELU(), nn.Flatten(), nn.Linear(80, 3))


def exported_checkpoint():
    arrays = {k: v.numpy().copy() for k, v in build().state_dict().items()}
    arrays["3.weight"][1, 17] = np.nan
    blob = io.BytesIO()
    np.savez(blob, **arrays)
    blob.seek(0)
    return blob


model = build()
model.load_state_dict({k: torch.from_numpy(v) for k, v in np.load(exported_checkpoint()).items()})  # origin
opt = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
for step in range(5):
    x, y = torch.randn(16, 2, 12), torch.randint(0, 3, (16,))
    opt.zero_grad()
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    opt.step()
