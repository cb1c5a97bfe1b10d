"""A fixed loss scale with no overflow check makes an ordinary gradient too large for float16.

expect: harmful step=0 phase=backward root=precision
"""

import torch
from torch import nn

torch.manual_seed(16)
LOSS_SCALE = 2.0**15


class Regressor(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(12, 32)
        self.head = nn.Linear(32, 1)

    def forward(self, x):
        x = torch.tanh(self.hidden(x))
        return self.head(x)  # origin


model = Regressor()
optimizer = torch.optim.SGD(model.parameters(), lr=0.02)
for step in range(8):
    x = torch.randn(64, 12)
    rating = 3 + 0.5 * x[:, :1]
    with torch.autocast("cpu", dtype=torch.float16):
        prediction = model(x)
    loss = nn.functional.mse_loss(prediction.float(), rating)
    optimizer.zero_grad()
    (loss * LOSS_SCALE).backward()
    for weight in model.parameters():
        weight.grad.div_(LOSS_SCALE)
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
