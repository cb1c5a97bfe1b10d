"""A tiny Llama trains on padded rows under Trainer and then samples with -inf logit filters.

expect: ok
"""

import tempfile

import torch
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments

torch.manual_seed(0)

config = LlamaConfig(
    vocab_size=48,
    hidden_size=16,
    intermediate_size=32,
    num_hidden_layers=1,
    num_attention_heads=2,
    max_position_embeddings=32,
    pad_token_id=0,
)
model = LlamaForCausalLM(config)
rows = []
for i in range(16):
    ids = torch.randint(3, 48, (10,))
    ids[: i % 4] = 0
    rows.append({"input_ids": ids, "attention_mask": (ids > 0).long(), "labels": ids.masked_fill(ids == 0, -100)})
with tempfile.TemporaryDirectory() as out:
    args = TrainingArguments(
        out,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        use_cpu=True,
        report_to=[],
        save_strategy="no",
        disable_tqdm=True,
    )
    Trainer(model=model, args=args, train_dataset=rows).train()
model.eval()
print(model.generate(torch.tensor([[1, 7, 9]]), do_sample=True, top_k=5, top_p=0.9, max_new_tokens=4))
