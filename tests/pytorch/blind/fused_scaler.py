"""GradScaler with a fused optimizer grows its scale fast and skips each step that overflows.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

model = nn.Sequential(nn.Linear(10, 24), nn.GELU(), nn.Linear(24, 4))
opt = torch.optim.Adam(model.parameters(), lr=1e-3, fused=True)
scaler = torch.amp.GradScaler("cpu", init_scale=2.0**16, growth_interval=2)
x = torch.randn(640, 10)
y = x[:, :4].argmax(1)
for i, (xb, yb) in enumerate(zip(x.split(16), y.split(16))):
    with torch.autocast("cpu", dtype=torch.float16):
        loss = F.cross_entropy(model(xb), yb) / 2
    scaler.scale(loss).backward()
    if i % 2 == 1:
        scaler.step(opt)
        scaler.update()
        opt.zero_grad()
        print(loss.item(), scaler.get_scale())
assert all(p.isfinite().all() for p in model.parameters())
