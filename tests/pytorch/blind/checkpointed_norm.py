"""A checkpointed block normalizes by a norm without epsilon and meets a zero padding vector.

The loss ignores those rows, so only the gradient is spoiled.

expect: harmful step=3 phase=backward root=formula
"""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint

torch.manual_seed(0)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16))

    def forward(self, x):
        unit = x / x.norm(dim=-1, keepdim=True)  # origin
        return x + self.mlp(unit)


embed = nn.Embedding(40, 16, padding_idx=0)
blocks, head = nn.ModuleList([Block(), Block()]), nn.Linear(16, 5)
opt = torch.optim.AdamW(nn.ModuleList([embed, blocks, head]).parameters())
lengths = [8] * 14 + [6] + [8] * 9
sentences = [torch.randint(1, 40, (n,)) for n in lengths]
for i in range(0, 24, 4):
    tokens = nn.utils.rnn.pad_sequence(sentences[i : i + 4], batch_first=True)
    h = embed(tokens)
    for block in blocks:
        h = checkpoint(block, h, use_reentrant=False)
    tags = (tokens % 5).masked_fill(tokens == 0, -100)
    loss = F.cross_entropy(head(h).transpose(1, 2), tags)
    opt.zero_grad()
    loss.backward()
    opt.step()
