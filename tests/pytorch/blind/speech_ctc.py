"""One transcript is too long for its audio, and zero_infinity drops its infinite CTC loss and its gradient.

expect: ok
"""

import torch
from torch import nn

torch.manual_seed(18)
model = nn.Sequential(nn.Linear(10, 32), nn.GELU(), nn.Linear(32, 7))
criterion = nn.CTCLoss(blank=0, zero_infinity=True)
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
for step in range(10):
    frames = torch.randn(16, 6, 10)
    transcripts = torch.randint(1, 7, (6, 5))
    frame_counts = torch.randint(11, 17, (6,))
    if step == 4:
        frame_counts[2] = 3
    loss = criterion(model(frames).log_softmax(dim=2), transcripts, frame_counts, torch.full((6,), 5))
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 5.0, norm_type=float("inf"))
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
