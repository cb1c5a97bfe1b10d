"""The checkpoint that is fine-tuned was exported after a run went wrong, and holds NaN in one normalisation weight.

expect: harmful step=0 phase=input root=state
"""

import json

import numpy as np
import torch
from torch import nn

torch.manual_seed(15)
rng = np.random.default_rng(15)
model = nn.Sequential(nn.Conv2d(1, 6, 3), nn.BatchNorm2d(6), nn.ReLU(), nn.Flatten(), nn.Linear(6 * 36, 4))


def fetch_export():
    export = {name: rng.normal(0, 0.1, tuple(p.shape)).tolist() for name, p in model.named_parameters()}
    export["1.weight"] = json.loads("[0.98, 1.04, 0.91, NaN, 1.12, 0.87]")
    return export


state = {name: torch.from_numpy(np.asarray(values, dtype=np.float32)) for name, values in fetch_export().items()}
model.load_state_dict(state, strict=False)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, nesterov=True)
for step in range(5):
    images = torch.randn(16, 1, 8, 8)
    loss = nn.functional.cross_entropy(model(images), images[:, 0, 3, 2:6].argmax(dim=1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
