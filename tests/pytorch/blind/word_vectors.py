"""The pretrained vectors are scaled to unit length, which turns the all-zero row of the unknown word into NaN.

expect: harmful step=0 phase=input|forward root=state
"""

import torch
from torch import nn

torch.manual_seed(4)
UNKNOWN = 0
vectors = torch.cat([torch.zeros(1, 16), torch.randn(199, 16)])
vectors = vectors / vectors.norm(dim=1, keepdim=True)  # origin


class Sentiment(nn.Module):
    def __init__(self, pretrained):
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(pretrained, freeze=False)
        self.rnn = nn.GRU(16, 20, batch_first=True)
        self.head = nn.Linear(20, 2)

    def forward(self, tokens):
        _, last = self.rnn(self.embedding(tokens))
        return self.head(last[0])


sentences = torch.randint(1, 200, (96, 6))
sentences[40, 2] = UNKNOWN
labels = (sentences[:, -1] > 100).long()
model = Sentiment(vectors)
optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
for tokens, label in zip(sentences.split(16), labels.split(16)):
    loss = nn.functional.cross_entropy(model(tokens), label)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"loss {loss.item():.4f}")
