"""The temperature is annealed until a hand-written softmax, which does not subtract the maximum, overflows.

expect: harmful step=6 phase=forward root=formula
"""

import torch
from torch import nn

torch.manual_seed(20)
encoder = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 16))
optimizer = torch.optim.Adam(encoder.parameters(), lr=1e-3)


@torch.compile(backend="aot_eager")
def info_nce(first, second, temperature):
    a = nn.functional.normalize(encoder(first), dim=1)
    b = nn.functional.normalize(encoder(second), dim=1)
    logits = a @ b.T / temperature
    affinity = torch.exp(logits)  # origin
    return (affinity.sum(dim=1).log() - logits.diagonal()).mean()


for step in range(10):
    temperature = torch.tensor(max(0.5 * 0.5**step, 0.001))
    x = torch.randn(24, 12)
    loss = info_nce(x + 0.2 * torch.randn_like(x), x + 0.2 * torch.randn_like(x), temperature)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
