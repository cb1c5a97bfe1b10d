"""An image with no objects makes the box loss a mean over nothing.

expect: harmful step=6 phase=forward root=data|formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.objectness = nn.Linear(12, 1)
        self.box = nn.Linear(12, 4)

    def forward(self, feats, positive, boxes):
        cls = F.binary_cross_entropy_with_logits(self.objectness(feats)[:, 0], positive.float())
        reg = F.smooth_l1_loss(self.box(feats)[positive], boxes[positive])  # origin
        return cls + reg


head = Head()
opt = torch.optim.SGD(head.parameters(), lr=0.02, momentum=0.9)
for objects in [3, 1, 4, 2, 5, 2, 0, 3, 1]:
    positive = torch.zeros(50, dtype=torch.bool)
    positive[torch.randperm(50)[:objects]] = True
    loss = head(torch.randn(50, 12), positive, torch.rand(50, 4))
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
