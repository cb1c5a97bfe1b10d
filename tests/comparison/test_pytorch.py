"""Real recordings of PyTorch programs that differ in one way."""

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..pytorch.running import run
from .programs import changed, line_of

TORCH = """
import torch
from torch import nn

torch.manual_seed(1)
model = nn.Sequential(nn.Linear(12, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 2))
optimizer = torch.optim.Adam(model.parameters(), 0.003)
schedule = torch.optim.lr_scheduler.MultiStepLR(optimizer, [1000])
batches = torch.randn(16, 32, 12)
for step, x in enumerate(batches):
    optimizer.zero_grad()
    logits = model(x)
    loss = nn.functional.cross_entropy(logits, (x[:, 0] > 0).long())
    loss.backward()
    optimizer.step()
    schedule.step()
"""
BY_HAND = changed(
    TORCH,
    "    optimizer.step()\n    schedule.step()\n",
    "    with torch.no_grad():\n        for weight in model.parameters():\n            weight -= 0.1 * weight.grad\n",
)
WITH_DROPOUT = changed(TORCH, "nn.ReLU()", "nn.Dropout(0.5)", "for step,", "torch.manual_seed(7)\nfor step,")


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    logdirs = {}

    def recorded(source):
        if source not in logdirs:
            logdirs[source] = run(tmp_path_factory.mktemp("run"), source).logdir
        return logdirs[source]

    return lambda source, *changes: tfdbg.compare(recorded(source), recorded(changed(source, *changes)))


@pytest.mark.parametrize(
    ("source", "changes", "kind", "step", "code"),
    [
        (TORCH, ("nn.ReLU", "nn.Sigmoid"), "value", 0, "model(x)"),
        (TORCH, (".long())", '.long(), reduction="sum")'), "value", 0, "cross_entropy"),
        (TORCH, ("model(x)", "model(x + (step >= 9))"), "input", 9, "model(x"),
        (TORCH, ("0.003", "0.0033"), "learning_rate", 0, "optimizer.step"),
        (TORCH, ("[1000]", "[10]"), "learning_rate", 10, "optimizer.step"),
        (BY_HAND, ("0.1 *", "0.2 *"), "learning_rate", 0, "weight -="),
        (TORCH, ("    optimizer.zero_grad()\n", ""), "value", 1, "loss.backward"),
        (WITH_DROPOUT, ("seed(7)", "seed(8)"), "random", 0, "model(x)"),
    ],
    ids=["line", "argument", "later data", "rate", "later rate", "rate by hand", "no zero_grad", "dropout's seed"],
)
def test_a_change_is_named(compare, source, changes, kind, step, code):
    comparison = compare(source, *changes)
    assert (comparison.same, comparison.first.kind, comparison.first.step) == (False, kind, step), comparison
    assert comparison.first.line == line_of(changed(source, *changes), code)


def test_a_weight_is_named_only_where_it_was_measured_alone(compare):
    at_once, later = compare(TORCH, "0.003", "0.0033"), compare(TORCH, "[1000]", "[10]")
    assert (at_once.summary, at_once.first.variable) == ("The updates differ in step 0.", "0.weight")
    assert later.first.variable is None
    assert later.first.explanation.startswith("The largest of 6 updated variables is up to")


def test_an_op_that_begins_later_and_changes_nothing_is_only_listed(compare):
    comparison = compare(TORCH, "    schedule.step()\n", "    schedule.step()\n    if step > 3:\n        loss.exp()\n")
    assert (comparison.same, comparison.summary) == (True, "Every value that was compared is equal.")
    assert (comparison.only_in_a, [ops.op_type for ops in comparison.only_in_b]) == ((), ["exp"])


def test_rows_in_another_order_only_round(compare):
    comparison = compare(TORCH, "randn(16, 32, 12)", "randn(16, 32, 12).flip(1)")
    assert (comparison.same, comparison.summary) == (True, "The runs differ by no more than rounding explains.")


def test_a_repeat_is_the_same(compare):
    comparison = compare(TORCH, "import torch\n", "# Again.\nimport torch\n")
    assert (comparison.same, comparison.summary) == (True, "Every value that was compared is equal.")
