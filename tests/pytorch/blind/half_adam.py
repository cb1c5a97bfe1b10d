"""Adam's epsilon and second moment underflow in a model cast to float16.

expect: harmful step=0 phase=update root=precision
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

users = torch.randint(0, 200, (256,))
items = torch.randint(0, 100, (256,))
ratings = torch.randint(1, 6, (256,)).float()


class Factorization(nn.Module):
    def __init__(self):
        super().__init__()
        self.user = nn.Embedding(200, 8)
        self.item = nn.Embedding(100, 8)

    def forward(self, u, i):
        return (self.user(u) * self.item(i)).sum(-1)


model = Factorization().half()
opt = torch.optim.Adam(model.parameters(), lr=1e-3)
for rows in torch.arange(256).split(32):
    loss = F.mse_loss(model(users[rows], items[rows]).float(), ratings[rows])
    opt.zero_grad()
    loss.backward()
    opt.step()  # origin
