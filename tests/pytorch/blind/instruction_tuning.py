"""Truncation cuts off the answers of one batch, so all its labels are ignored and the mean loss is 0/0.

expect: harmful step=5 phase=forward root=data
"""

import torch
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(7)
MAX_LENGTH = 16
config = LlamaConfig(
    vocab_size=64,
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=1,
    num_attention_heads=2,
    num_key_value_heads=2,
    max_position_embeddings=32,
)
model = LlamaForCausalLM(config).train()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)


def encode(prompt_length):
    tokens = torch.randint(3, 64, (prompt_length + 12,))
    labels = tokens.clone()
    labels[:prompt_length] = -100
    return {"input_ids": tokens[:MAX_LENGTH], "labels": labels[:MAX_LENGTH]}


examples = [encode(n) for n in (5, 7, 4, 9, 6, 18, 8, 5, 11, 6, 19, 17, 7, 4, 10, 6)]
for step, batch in enumerate(torch.utils.data.DataLoader(examples, batch_size=2)):
    loss = model(**batch).loss  # origin
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"step {step} loss {loss.item():.4f}")
