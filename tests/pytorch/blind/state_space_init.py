"""The decay rates of a state-space layer are set to the logarithm of a range that starts at 0 instead of 1.

expect: harmful step=0 phase=input root=state
"""

import torch
from torch import nn

torch.manual_seed(25)


class DiagonalSSM(nn.Module):
    def __init__(self, states=8, dt=0.1):
        super().__init__()
        self.dt = dt
        self.log_decay = nn.Parameter(torch.arange(states, dtype=torch.float32).log())  # origin
        self.read_in = nn.Linear(3, states)
        self.read_out = nn.Linear(states, 1)

    def forward(self, sequence):
        a = -self.log_decay.exp()
        keep, gain = torch.exp(a * self.dt), torch.expm1(a * self.dt) / a
        state = sequence.new_zeros(len(sequence), len(a))
        for drive in self.read_in(sequence).unbind(dim=1):
            state = keep * state + gain * drive
        return self.read_out(state).squeeze(1)


model = DiagonalSSM()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
for step in range(6):
    sequence = torch.randn(16, 7, 3)
    loss = nn.functional.mse_loss(model(sequence), sequence[:, :, 0].mean(dim=1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
