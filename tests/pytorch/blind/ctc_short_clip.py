"""One clip has fewer frames than its transcript has characters, so the CTC loss is infinite.

expect: harmful step=4 phase=forward root=data
"""

import torch
import torch.nn as nn

torch.manual_seed(0)


class Recognizer(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(13, 24, bidirectional=True)
        self.out = nn.Linear(48, 12)

    def forward(self, frames):
        return self.out(self.rnn(frames)[0]).log_softmax(-1)


frames = torch.randn(20, 28, 13)
frame_counts = torch.randint(15, 21, (28,))
frame_counts[18] = 4
texts = torch.randint(1, 12, (28, 6))
model, ctc = Recognizer(), nn.CTCLoss()
opt = torch.optim.Adam(model.parameters())
for rows in torch.arange(28).split(4):
    log_probs = model(frames[:, rows])
    loss = ctc(log_probs, texts[rows], frame_counts[rows], torch.full((4,), 6))  # origin
    opt.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 5.0)
    opt.step()
