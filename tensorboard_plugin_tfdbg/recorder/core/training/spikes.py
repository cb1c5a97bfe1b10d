"""Notices a leap of the loss in the step in which it happens, while the batches are still at hand."""

from __future__ import annotations

import statistics
from collections import deque

from msgspec.structs import replace

from ....formats.input_records import StepInputs
from ....formats.training_records import Spike

_STEPS_KEPT, _FIRST_STEPS, _STEPS_OF_A_LEAP, _MOST_SPIKES = 36, 5, 4, 3
# A loss that has converged flickers by orders of magnitude, but stays below where it began.
_OVER_USUAL, _OVER_HIGHEST, _OVER_FIRST, _LOWEST_SPIKE = 100.0, 10.0, 3.0, 1.0
_RISE_OF_RATE = 3.0


class SpikeDetector:
    def __init__(self) -> None:
        self.found: list[Spike] = []
        self.is_unexplained = False  # The last one has yet to be given the inputs of its step.
        self._recent = deque[tuple[int, float]](maxlen=_STEPS_KEPT)
        self._threshold, self._count, self._steps_since = _LOWEST_SPIKE, 0, _STEPS_KEPT

    def begin_again(self) -> None:
        """Other data, or another loss, may rightly have another level."""
        self._recent.clear()
        self._threshold, self._count = _LOWEST_SPIKE, 0

    def add(self, step: int, loss: float) -> None:
        self._recent.append((step, abs(loss)))
        self._count, self._steps_since = self._count + 1, self._steps_since + 1
        if self._count <= _FIRST_STEPS:
            self._threshold = max(self._threshold, _OVER_FIRST * abs(loss))
        elif self._steps_since <= _STEPS_OF_A_LEAP:
            self.found[-1] = replace(self.found[-1], loss=max(loss, self.found[-1].loss))
        elif loss >= self._threshold and self._steps_since > _STEPS_KEPT and len(self.found) < _MOST_SPIKES:
            self._look_at(loss)

    def explain(self, inputs: StepInputs | None, own_step: int) -> None:
        """`own_step` is that of the last spike, as the inputs count steps."""
        self.is_unexplained = False
        if inputs is None:
            return
        near = [one for one in inputs.anomalies if one.kind == "outlier" and 0 <= own_step - one.step <= 1]
        if anomaly := max(near, key=lambda one: abs(one.value) / max(one.usual, 1), default=None):
            self.found[-1] = replace(self.found[-1], anomaly=anomaly, steps_before=own_step - anomaly.step)
        by_step = inputs.rate.by_step if inputs.rate else ()
        before = [rate for step, rate in by_step if step < own_step - 2 * _STEPS_OF_A_LEAP]
        if before and by_step[-1][1] >= _RISE_OF_RATE * before[-1] > 0:
            self.found[-1] = replace(self.found[-1], rates=(before[-1], by_step[-1][1]))

    def _look_at(self, loss: float) -> None:
        recent = list(self._recent)
        split = max(_FIRST_STEPS, len(recent) - _STEPS_OF_A_LEAP)
        before = [size for _, size in recent[:split]]
        usual, highest = statistics.median(before), max(before)
        if loss >= max(_OVER_USUAL * usual, _OVER_HIGHEST * highest) and usual > 0:
            step = next(step for step, size in recent[split:] if size >= _OVER_HIGHEST * highest)
            self.found.append(Spike(step=step, loss=loss, usual=usual))
            self._steps_since, self.is_unexplained = 0, True
