"""Impossible CTC alignments are dropped by zero_infinity.

expect: ok
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

model = nn.Sequential(nn.Conv1d(6, 16, 3, padding=1), nn.ReLU(), nn.Conv1d(16, 9, 3, stride=2, padding=1))
criterion = nn.CTCLoss(zero_infinity=True)
opt = torch.optim.AdamW(model.parameters(), lr=2e-3)
sched = torch.optim.lr_scheduler.ReduceLROnPlateau(opt, patience=2)
for step in range(8):
    columns = torch.randn(4, 6, 24)
    widths = torch.tensor([12, 12, 3 if step % 3 == 2 else 11, 10])
    text = torch.randint(1, 9, (4, 5))
    log_probs = model(columns).permute(2, 0, 1).log_softmax(2)
    loss = criterion(log_probs, text, widths, torch.full((4,), 5))
    opt.zero_grad()
    loss.backward()
    opt.step()
    sched.step(loss.item())
    print(step, loss.item())
