"""An entropy bonus multiplies zero by -inf once an action is masked.

expect: harmful step=4 phase=forward root=formula
"""

import torch
import torch.nn as nn

torch.manual_seed(0)

actor = nn.Sequential(nn.Linear(8, 32), nn.Tanh(), nn.Linear(32, 5))
opt = torch.optim.Adam(actor.parameters(), lr=3e-4, eps=1e-5)
stock = torch.tensor([20, 4, 20, 20, 20])
for step in range(5):
    obs = torch.randn(16, 8)
    logits = actor(obs).masked_fill(stock <= 0, float("-inf"))
    log_p = logits.log_softmax(-1)
    action = torch.distributions.Categorical(logits=logits, validate_args=False).sample()
    advantage = torch.randn(16)
    gain = (log_p.gather(1, action[:, None]).squeeze(1) * advantage).mean()
    entropy = -(log_p.exp() * log_p).sum(-1).mean()  # origin
    loss = -gain - 0.01 * entropy
    opt.zero_grad()
    loss.backward()
    opt.step()
    stock -= 1
