"""A scheduler that multiplies the rate by ten where a tenth was meant makes training diverge.

expect: harmful step=17 phase=forward root=learning_rate
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Forecaster(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(1, 8, 5)
        self.out = nn.Linear(8 * 12, 1)

    def forward(self, x):
        return self.out(F.leaky_relu(self.conv(x[:, None])).flatten(1)).squeeze(1)


wave = torch.sin(torch.arange(600) * 0.2) + 0.05 * torch.randn(600)
windows = wave.unfold(0, 17, 1)
model = Forecaster()
opt = torch.optim.SGD(model.parameters(), lr=0.01, fused=True)
sched = torch.optim.lr_scheduler.MultiStepLR(opt, milestones=[6, 12], gamma=10)
for step in range(28):
    batch = windows[torch.randint(len(windows), (32,))]
    loss = F.mse_loss(model(batch[:, :-1]), batch[:, -1])
    opt.zero_grad()
    loss.backward()
    opt.step()
    sched.step()
