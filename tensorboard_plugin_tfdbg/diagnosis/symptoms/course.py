"""The course of one training up to its NaN, if it had one, and what all rules ask of it."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from ...dialects.dialect import Dialect
from ...formats.training_records import Signal
from ...store.index.columns import Array
from ...store.index.trainings import TrainingTable
from ..results import SymptomKind

# In steps. Early trouble often mends itself, so a training that is still going on gets longer.
_PATIENCE_AT_THE_END, _PATIENCE_WHILE_RUNNING = 20, 200
_CONVERGED = 1e-4  # A loss so small has nothing left to teach.


class Sign(NamedTuple):
    """A symptom that has yet to be given its line."""

    kind: SymptomKind
    step: int
    layer: str | None
    op_type: str | None
    code_location: bytes
    explanation: str
    suggestion: str
    needs_cut: bool = False  # It is better told once the op is known at which the gradient ends.


def rows_before_nan(table: TrainingTable) -> int:
    """Until a weight is spoiled, or the loss or a gradient is bad for good with no loss scaling to skip that."""
    is_spoiled = table.bad_steps[:, table.columns("weight")].sum(axis=1) > 0
    if np.isnan(table.only("loss_scale")).all():
        is_bad = table.bad_steps[:, table.columns("loss", "gradient")].sum(axis=1) > 0
        is_spoiled |= np.logical_and.accumulate(is_bad[::-1])[::-1]
    return int(is_spoiled.argmax()) if is_spoiled.any() else len(is_spoiled)


class Course:
    def __init__(self, table: TrainingTable, dialect: Dialect) -> None:
        rows = rows_before_nan(table)
        self.table = TrainingTable(table.record, *(array[:rows] for array in table[1:]))
        self.record, self.dialect, self.signals = table.record, dialect, table.record.signals
        self.is_over = table.record.is_over or rows < len(table.counts)
        self.steps_left = self.table.counts[::-1].cumsum()[::-1]  # From each row on.
        self.steps = int(self.table.counts.sum())

    @functools.cached_property
    def loss(self) -> float:
        """Lately. NaN if it is not known."""
        losses = self.table.only("loss")[self.steps_left <= max(self.steps // 8, self.steps_left[-1])]
        return float(np.median(losses[np.isfinite(losses)])) if np.isfinite(losses).any() else math.nan

    @property
    def has_converged(self) -> bool:
        return abs(self.loss) < _CONVERGED

    def has_fallen(self, share: float) -> bool:
        """Whether the loss has, by that share of what it was at first."""
        first = self.record.first_loss
        return first is not None and self.loss <= first - share * abs(first)

    @functools.cached_property
    def is_falling(self) -> bool:
        """Whether the loss has, from each quarter of the training to the next."""
        losses = self.table.only("loss")
        known = losses[np.isfinite(losses)]
        return len(known) >= 4 and bool((np.diff([part.mean() for part in np.array_split(known, 4)]) < 0).all())

    def since(self, holds: Array) -> int | None:
        """The row from which something has held until the end, if that is long enough to count."""
        row = len(holds) - int(holds[::-1].argmin()) if not holds.all() else 0
        patience = _PATIENCE_AT_THE_END if self.is_over else _PATIENCE_WHILE_RUNNING
        return row if row < len(holds) and self.steps_left[row] >= patience else None

    @property
    def has_lasted(self) -> bool:
        """Whether what has held from the start counts."""
        return self.since(np.ones(len(self.steps_left), bool)) is not None

    def step(self, row: int) -> int:
        return int(self.table.first_steps[row])

    def by_layer(self, columns: list[int]) -> dict[str, Array]:
        """The largest value among each layer's signals, by row. The layers are in the model's order."""
        layers: dict[str, Array] = {}
        for column in columns:
            layer = self.signals[column].layer
            layers[layer] = np.fmax(layers.get(layer, math.nan), self.table.values[:, column].astype(float))
        return layers

    @functools.cached_property
    def gradients(self) -> dict[str, Array]:
        return {name: own for name, own in self.by_layer(self.table.columns("gradient")).items() if (own >= 0).any()}

    def first_signal(self, layer: str) -> Signal:
        return next(signal for signal in self.signals if signal.layer == layer)

    @property
    def loss_remark(self) -> str:
        first = self.record.first_loss
        if first is None or math.isnan(self.loss):
            return ""
        return f" The loss has gone from {first:.3g} to {self.loss:.3g} in {self.steps:,} steps."

    def advise(self, template: str) -> str:
        return self.dialect.advice.fill(template)
