"""Causes whose ops TensorFlow lacks. The others are in tests/diagnosis/test_causes.py."""

import pytest

from .running import run

PROGRAM = """
import torch
from torch import nn
from torch.nn.functional import cross_entropy

torch.manual_seed(0)
model, norm, x, labels = nn.Linear(4, 3), nn.BatchNorm1d(3), torch.randn(8, 4), torch.full((8,), -100)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
norm.running_var[0] = -0.05
y = model(x)
loss = {}
loss.backward()
optimizer.step()
"""
DIVISOR = "d := -torch.arange(3.0)"
SAFE_DIVISOR = f"torch.where(({DIVISOR}) == 0, 1, d)"
# The cause, the words of its advice, the loss, and the loss once they are followed.
EXAMPLES = [
    ("sqrt_of_negative", "Load ", "norm.eval()(y).sum()", "nn.BatchNorm1d(3).eval()(y).sum()"),
    ("empty_mean", 'reduction="sum"', "cross_entropy(y, labels)", 'cross_entropy(y, labels, reduction="sum") / 1'),
    ("empty_mean", "correction=0", "y[:1].var(0).sum()", "y[:1].var(0, correction=0).sum()"),
    ("half_precision_overflow", "x.float()", "(y.half().abs() + 9e3).sum()", "(y.half().abs() + 9e3).float().sum()"),
    ("division_by_zero", "torch.where(d == 0, 1, d)", f"(y / ({DIVISOR})).sum()", f"(y / {SAFE_DIVISOR}).sum()"),
]


@pytest.mark.parametrize(("cause", "advice", "faulty", "fixed"), EXAMPLES, ids=[one[1] for one in EXAMPLES])
def test_the_cause_is_named_and_its_fix_works(tmp_path, cause, advice, faulty, fixed):
    finding = run(tmp_path / "faulty", PROGRAM.format(faulty)).diagnosis.findings[0]
    assert (finding.harmful, finding.cause) == (True, cause)
    assert advice in finding.suggestion
    assert run(tmp_path / "fixed", PROGRAM.format(fixed)).diagnosis.verdict == "clean"
