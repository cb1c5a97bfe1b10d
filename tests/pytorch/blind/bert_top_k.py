"""A BERT classifier on padded batches routes to experts through top-k logits that are otherwise -Inf.

expect: ok
"""

import torch
from torch import nn
from transformers import BertConfig, BertModel

torch.manual_seed(21)


class RoutedClassifier(nn.Module):
    def __init__(self):
        super().__init__()
        config = BertConfig(
            vocab_size=50,
            hidden_size=24,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=48,
            max_position_embeddings=16,
            attn_implementation="eager",
        )
        self.bert = BertModel(config)
        self.router = nn.Linear(24, 4)
        self.experts = nn.Linear(24, 4 * 2)

    def forward(self, tokens):
        pooled = self.bert(input_ids=tokens, attention_mask=(tokens != 0).long()).pooler_output
        logits = self.router(pooled)
        top = logits.topk(2, dim=1)
        gates = torch.full_like(logits, float("-inf")).scatter(1, top.indices, top.values).softmax(dim=1)
        return (gates.unsqueeze(2) * self.experts(pooled).view(-1, 4, 2)).sum(dim=1)


model = RoutedClassifier().train()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
for step in range(8):
    tokens = torch.randint(1, 50, (8, 12)) * (torch.arange(12) < torch.randint(3, 13, (8, 1)))
    loss = nn.functional.cross_entropy(model(tokens), (tokens[:, 0] > 25).long())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}")
