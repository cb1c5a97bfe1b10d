"""A silent clip's log spectrogram, made in NumPy, brings -inf into a Lightning LSTM.

expect: harmful step=2 phase=input root=data
"""

import lightning as L
import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)


class Keyword(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(17, 16, batch_first=True)
        self.out = nn.Linear(16, 3)

    def training_step(self, batch, batch_idx):
        spec, label = batch
        return F.cross_entropy(self.out(self.lstm(spec)[0][:, -1]), label)

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters())


audio = np.random.default_rng(0).normal(size=(64, 10, 32))
audio[42] = 0
spec = np.log(np.abs(np.fft.rfft(audio))).astype("float32")
data = TensorDataset(torch.from_numpy(spec), torch.randint(0, 3, (64,)))
trainer = L.Trainer(
    max_epochs=1,
    accelerator="cpu",
    accumulate_grad_batches=2,
    gradient_clip_val=1.0,
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(Keyword(), DataLoader(data, batch_size=8))
