"""An empty sentence has no tokens to pool over in a BERT regressor under Trainer.

expect: harmful step=2 phase=forward root=data
"""

import tempfile

import torch
import torch.nn as nn
import torch.nn.functional as F
from transformers import BertConfig, BertModel, Trainer, TrainingArguments

torch.manual_seed(0)


class Scorer(nn.Module):
    def __init__(self):
        super().__init__()
        config = BertConfig(
            vocab_size=50, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
        )
        self.bert = BertModel(config, add_pooling_layer=False)
        self.head = nn.Linear(16, 1)

    def forward(self, input_ids, attention_mask, labels):
        h = self.bert(input_ids, attention_mask=attention_mask).last_hidden_state
        words = (input_ids > 2).unsqueeze(-1).float()
        pooled = (h * words).sum(1) / words.sum(1)  # origin
        return {"loss": F.mse_loss(self.head(pooled).squeeze(1), labels)}


class InOrder(Trainer):
    def _get_train_sampler(self, *args, **kwargs):
        return torch.utils.data.SequentialSampler(self.train_dataset)


rows = []
for i in range(32):
    n = 0 if i == 21 else 3 + i % 5
    ids = torch.tensor([1] + torch.randint(3, 50, (n,)).tolist() + [2] + [0] * (8 - n))
    rows.append({"input_ids": ids, "attention_mask": (ids > 0).long(), "labels": n / 8})
with tempfile.TemporaryDirectory() as out:
    args = TrainingArguments(
        out,
        per_device_train_batch_size=4,
        gradient_accumulation_steps=2,
        num_train_epochs=1,
        use_cpu=True,
        report_to=[],
        save_strategy="no",
        disable_tqdm=True,
    )
    InOrder(model=Scorer(), args=args, train_dataset=rows).train()
