"""The learning rate is so high that a Poisson regression overshoots, and its predicted rate overflows.

expect: harmful step=7 phase=forward root=learning_rate
"""

import lightning as L
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

L.seed_everything(17)


class ClaimCounts(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(8, 24), nn.ReLU(), nn.Linear(24, 1))

    def training_step(self, batch, batch_idx):
        features, counts = batch
        log_rate = self.net(features).squeeze(1)
        rate = log_rate.exp()  # origin
        loss = (rate - counts * log_rate).mean()
        print(f"step {self.global_step} loss {loss.item():.4g}")
        return loss

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.8, momentum=0.9)


features = torch.randn(384, 8)
counts = torch.poisson(torch.exp(1.0 + 0.3 * features[:, 0] - 0.2 * features[:, 1]))
trainer = L.Trainer(
    max_epochs=1,
    accelerator="cpu",
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(ClaimCounts(), DataLoader(TensorDataset(features, counts), batch_size=32))
