"""With left padding and a causal mask, a padding position may attend to nothing, and its softmax is NaN.

expect: harmful step=2 phase=forward root=formula
"""

import torch
from torch import nn

torch.manual_seed(13)
PAD, LENGTH, WIDTH = 0, 10, 16


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(30, WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.head = nn.Linear(WIDTH, 30)
        self.register_buffer("future", torch.ones(LENGTH, LENGTH, dtype=torch.bool).triu(1))

    def forward(self, tokens):
        x = self.embed(tokens)
        q, k, v = self.qkv(x).chunk(3, dim=-1)
        scores = q @ k.transpose(1, 2) / WIDTH**0.5
        scores = scores.masked_fill(self.future | (tokens == PAD).unsqueeze(1), float("-inf"))
        weights = scores.softmax(dim=-1)  # origin
        return self.head(x + weights @ v)


def make_batch(lengths):
    rows = [torch.randint(1, 30, (n,)) for n in lengths]
    return torch.stack([nn.functional.pad(row, (LENGTH + 1 - len(row), 0), value=PAD) for row in rows])


model = Decoder()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
for step, lengths in enumerate([(11, 11, 11), (11, 11, 11), (11, 11, 9), (9, 9, 8), (8, 7, 7), (7, 6, 6)]):
    tokens = make_batch(lengths)
    logits = model(tokens[:, :-1])
    loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=PAD)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
