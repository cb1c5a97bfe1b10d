"""One imported word vector is NaN, and the word first occurs in a later batch.

expect: harmful step=0|4 phase=input|forward root=state
"""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)

vectors = np.random.default_rng(0).normal(size=(80, 12)).astype("float32")
vectors[79] = 0
vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)


class Sentiment(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding.from_pretrained(torch.from_numpy(vectors))
        self.lstm = nn.LSTM(12, 16, batch_first=True)
        self.out = nn.Linear(16, 2)

    def forward(self, tokens):
        _, (h, _) = self.lstm(self.embed(tokens))
        return self.out(h[-1])


tokens = torch.randint(0, 79, (56, 9))
tokens[35, 2] = 79
model = Sentiment()
opt = torch.optim.Adam(p for p in model.parameters() if p.requires_grad)
for x in tokens.split(8):
    loss = F.cross_entropy(model(x), x[:, 0] % 2)
    opt.zero_grad()
    loss.backward()
    opt.step()
