"""The history of a guarded training, from what the check of each step has measured anyway."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...dialects.code_owners import Owner
from ...formats.progress_records import Position
from ...formats.training_records import Signal
from ..core.library_folders import owner_of_file
from ..core.training.faults import contained
from ..core.training.history import LOSS_SCALE, TrainingHistory
from .guard_run import GuardedRun, run_in
from .interface import Adapter, CheckResult

_ROUNDING = 1e-6  # Of a running mean in float32.


class TrainingWatch:
    def __init__(self, adapter: Adapter, folder: str) -> None:
        self._adapter, self._folder = adapter, folder
        self._history: TrainingHistory | None = None
        self._keys: tuple[int, ...] = ()  # Of the variables, in the order of the columns after the loss.
        self._is_running_mean = False
        self._batches, self._mean, self._scale = 0, 0.0, math.nan

    @property
    def _run(self) -> GuardedRun:
        return run_in(self._folder, self._adapter.open_dump)

    @contained
    def add(self, position: Position, steps: int, checked: CheckResult, results: Any) -> None:
        history = self._history = self._history or self._begin()
        loss = self._own_loss(self._adapter.loss_in(results), position, steps)
        values = np.append(loss, checked.root_mean_squares(self._keys))
        values[np.isinf(values)] = math.nan
        is_bad, scale = np.zeros(len(values), bool), values[LOSS_SCALE]
        is_bad[LOSS_SCALE], self._scale = scale < self._scale or scale == 0, scale  # It falls when a step is skipped.
        history.add(position.training_step or 0, values, is_bad)
        self._run.note_step(history)
        if history.is_due_for_review():
            self._run.follow(history, is_over=False)

    @contained
    def pause(self) -> None:
        """The loop has ended. The next may have other data."""
        if self._history is not None and self._batches:
            self._batches = 0
            self._history.spikes.begin_again()
            self._run.follow(self._history, is_over=True)

    def _begin(self) -> TrainingHistory:
        weights, scale, frames, model = self._adapter.trained_variables()
        # Each file on a stack is copied into the run, which should stay tiny while all is well.
        frames = tuple(frame for frame in frames if owner_of_file(frame[0]) == Owner.USER)[-1:]
        history = self._run.new_history(Signal("loss", "", "loss", "float32"), frames)
        history.model, self._keys = model, (-1 if scale is None else scale, *weights)
        for key, (name, dtype) in weights.items():
            layer = name.removeprefix(f"{model}/").rpartition("/")[0] or name
            history.column(key, Signal("weight", layer, name, dtype), frames)
        self._is_running_mean = bool(self._adapter.loss_sums())
        return history

    def _own_loss(self, returned: float | None, position: Position, steps: int) -> float:
        """A loop may return the mean of the epoch so far. NaN if a huge loss in that has drowned this one."""
        batches, before = (position.batch or 1) + steps - 1, self._mean
        earlier = self._batches if self._batches == batches - steps else 0
        self._batches, self._mean = batches, math.nan if returned is None else returned
        if not self._is_running_mean or not earlier:
            return self._mean
        loss = (batches * self._mean - earlier * before) / steps
        return loss if abs(loss) >= _ROUNDING * batches * abs(self._mean) else math.nan
