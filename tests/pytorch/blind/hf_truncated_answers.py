"""Truncation leaves one batch without any label, and a custom Trainer loss averages over no tokens.

expect: harmful step=3 phase=forward root=data
"""

import tempfile

import torch
import torch.nn.functional as F
from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments

torch.manual_seed(0)


class AnswerTrainer(Trainer):
    def _get_train_sampler(self, *args, **kwargs):
        return torch.utils.data.SequentialSampler(self.train_dataset)

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        logits = model(input_ids=inputs["input_ids"]).logits[:, :-1]
        labels = inputs["labels"][:, 1:]
        return F.cross_entropy(logits.flatten(0, 1), labels.flatten())  # origin


rows = []
for i in range(12):
    prompt = 20 if i in (6, 7) else 6
    ids = torch.randint(1, 60, (prompt + 10,))
    labels = ids.clone()
    labels[:prompt] = -100
    rows.append({"input_ids": ids[:16], "labels": labels[:16]})
config = GPT2Config(vocab_size=60, n_positions=16, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0)
with tempfile.TemporaryDirectory() as out:
    args = TrainingArguments(
        out,
        per_device_train_batch_size=2,
        num_train_epochs=1,
        use_cpu=True,
        report_to=[],
        save_strategy="no",
        disable_tqdm=True,
    )
    AnswerTrainer(model=GPT2LMHeadModel(config), args=args, train_dataset=rows).train()
