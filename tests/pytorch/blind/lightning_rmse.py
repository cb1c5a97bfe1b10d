"""A Lightning model's per-series RMSE has no gradient for an idle series that it predicts exactly.

expect: harmful step=3 phase=backward root=formula
"""

import lightning as L
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)


class Forecaster(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(12, 16, bias=False), nn.Tanh(), nn.Linear(16, 4, bias=False))

    def training_step(self, batch, batch_idx):
        past, future = batch
        mse = (self.net(past) - future).square().mean(dim=1)
        rmse = torch.sqrt(mse)  # origin
        return rmse.mean()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=1e-3)


series = torch.rand(96, 16)
series[53] = 0  # a shop that was closed
loader = DataLoader(TensorDataset(series[:, :12], series[:, 12:]), batch_size=16)
trainer = L.Trainer(
    max_epochs=1,
    accelerator="cpu",
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(Forecaster(), loader)
