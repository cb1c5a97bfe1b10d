"""A Lightning validation metric is NaN for a class that is never predicted, and is averaged with nanmean.

expect: ok
"""

import lightning as L
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)


class Tagger(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Linear(6, 4)

    def training_step(self, batch, batch_idx):
        return F.cross_entropy(self.net(batch[0]), batch[1])

    def validation_step(self, batch, batch_idx):
        pred = F.one_hot(self.net(batch[0]).argmax(1), 4)
        precision = (pred * F.one_hot(batch[1], 4)).sum(0) / pred.sum(0)
        self.log("precision", precision.nanmean())

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


x = torch.randn(64, 6)
data = TensorDataset(x, x[:, :3].argmax(1))
trainer = L.Trainer(
    max_epochs=2,
    accelerator="cpu",
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
    limit_val_batches=3,
)
trainer.fit(Tagger(), DataLoader(data, batch_size=16), DataLoader(data, batch_size=3))
