"""The unused branch of a torch.where takes the log of an exact zero and poisons the gradient.

expect: harmful step=3 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Exposure(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(5))
        self.head = nn.Linear(5, 1)

    def forward(self, dose):
        scaled = dose * self.gain
        logged = torch.log(scaled)  # origin
        return self.head(torch.where(scaled > 0, logged, 0.0))


doses = torch.rand(160, 5) + 0.2
doses[65:70, 2] = 0.0  # the control group gets no dose
response = doses.sum(1, keepdim=True)
model = Exposure()
opt = torch.optim.SGD(model.parameters(), lr=0.01)
for x, y in zip(doses.split(20), response.split(20)):
    opt.zero_grad()
    loss = F.mse_loss(model(x), y)
    loss.backward()
    opt.step()
