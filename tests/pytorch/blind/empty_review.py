"""An empty review has every key masked, so its attention softmax is NaN.

expect: harmful step=3 phase=forward root=data
"""

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 16, padding_idx=0)
        self.lstm = nn.LSTM(16, 16, batch_first=True)
        self.score = nn.Linear(16, 1)
        self.head = nn.Linear(16, 2)

    def forward(self, tokens):
        h, _ = self.lstm(self.embed(tokens))
        scores = self.score(h).squeeze(-1).masked_fill(tokens == 0, float("-inf"))
        weights = scores.softmax(dim=1)  # origin
        return self.head((weights.unsqueeze(-1) * h).sum(1))


reviews = [torch.randint(1, 50, (3 + i % 7,)) for i in range(56)]
reviews[27] = torch.zeros(0, dtype=torch.long)
labels = torch.randint(0, 2, (56,))
model = Classifier()
opt = torch.optim.Adam(model.parameters())
for i in range(0, 56, 8):
    tokens = nn.utils.rnn.pad_sequence(reviews[i : i + 8], batch_first=True)
    loss = F.cross_entropy(model(tokens), labels[i : i + 8])
    opt.zero_grad()
    loss.backward()
    opt.step()
