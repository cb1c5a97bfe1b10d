"""A transformer trains under a causal mask of -inf and samples with top-k filtering.

expect: ok
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

embed = nn.Embedding(30, 16)
layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
body, head = nn.TransformerEncoder(layer, 2), nn.Linear(16, 30)
opt = torch.optim.AdamW(nn.ModuleList([embed, body, head]).parameters())


def logits_of(tokens):
    mask = nn.Transformer.generate_square_subsequent_mask(tokens.size(1))
    return head(body(embed(tokens), mask=mask))


for step in range(6):
    tokens = torch.randint(0, 30, (4, 11))
    loss = F.cross_entropy(logits_of(tokens[:, :-1]).transpose(1, 2), tokens[:, 1:])
    opt.zero_grad()
    loss.backward()
    opt.step()
with torch.no_grad():
    last = logits_of(tokens)[:, -1]
    last[last < last.topk(5).values[:, -1:]] = -float("inf")
    print(torch.multinomial(last.softmax(-1), 1))
