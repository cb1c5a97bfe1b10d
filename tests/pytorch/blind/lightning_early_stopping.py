"""Early stopping starts from an infinite best score, and a logged metric is NaN for a class that never occurs.

expect: ok
"""

import lightning as L
import torch
from lightning.pytorch.callbacks import EarlyStopping
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

L.seed_everything(27)


class Tagger(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(8, 24), nn.ReLU(), nn.Linear(24, 4))

    def training_step(self, batch, batch_idx):
        return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

    def validation_step(self, batch, batch_idx):
        x, y = batch
        logits = self.net(x)
        recall = torch.bincount(y[logits.argmax(dim=1) == y], minlength=4) / torch.bincount(y, minlength=4)
        self.log_dict({"val_loss": nn.functional.cross_entropy(logits, y), "val_recall": recall.nanmean()})

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=1e-2)


def loader(rows):
    x = torch.randn(rows, 8)
    return DataLoader(TensorDataset(x, x[:, :3].argmax(dim=1)), batch_size=16)


trainer = L.Trainer(
    max_epochs=3,
    accelerator="cpu",
    accumulate_grad_batches=2,
    logger=False,
    callbacks=[EarlyStopping("val_loss")],
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(Tagger(), loader(96), loader(32))
print({name: round(value.item(), 4) for name, value in trainer.callback_metrics.items()})
