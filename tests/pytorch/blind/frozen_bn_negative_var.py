"""A frozen BatchNorm was imported with a negative running variance.

expect: harmful step=0 phase=forward root=state
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

backbone = nn.Sequential(nn.Conv2d(3, 6, 3), nn.BatchNorm2d(6), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
converted = backbone.state_dict()
converted["1.running_mean"] = torch.tensor([0.9, 1.1, 0.7, 1.3, 0.8, 1.0])
converted["1.running_var"] = torch.tensor([0.12, 0.31, -0.08, 0.05, 0.2, 0.4])
backbone.load_state_dict(converted)
backbone.eval().requires_grad_(False)
head = nn.Linear(6, 4)
opt = torch.optim.Adam(head.parameters(), lr=1e-2)
for step in range(5):
    images = torch.rand(8, 3, 10, 10)
    labels = torch.randint(0, 4, (8,))
    with torch.no_grad():
        feats = backbone(images)
    loss = F.cross_entropy(head(feats), labels)
    opt.zero_grad()
    loss.backward()
    opt.step()
