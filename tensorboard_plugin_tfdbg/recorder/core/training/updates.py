"""Measures how far a step moves each weight. It compares samples of the elements, and only now and then."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....store.index.columns import Array
from ....writing.descriptions import Weight
from ..framework import Inputs

_MOST_ELEMENTS = 1024
_LARGEST_TABLE = 1 << 22  # In elements. To read one that gets sparse updates is to copy it.
_FIRST_STEPS, _FIRST_INTERVAL, _USUAL_INTERVAL = 3, 15, 63


class UpdateSampler:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs, self._before, self._step, self._next = inputs, dict[int, Array](), 0, 0

    def is_due(self, steps: int) -> bool:
        return bool(self._before) or steps >= self._next

    def measure(
        self, columns: Mapping[Weight, int], handles: Mapping[int, Any], steps: int, steps_per_row: int
    ) -> dict[int, float]:
        """By column. The first of two calls in a row gives nothing."""
        now = {
            column: self._inputs.sample_of_weight(handles[weight.handle_id], _MOST_ELEMENTS)
            for weight, column in columns.items()
            if weight.handle_id in handles and not _is_large_table(weight)
        }
        ratios, between = {}, max(1, steps - self._step)
        with np.errstate(all="ignore"):
            for column in now.keys() & self._before.keys():
                before, after = self._before[column], now[column]
                size = max(np.linalg.norm(before), np.linalg.norm(after))
                ratios[column] = float(np.linalg.norm(after - before) / size / between) if size else 0.0
        is_last = bool(self._before) and steps > _FIRST_STEPS
        self._before, self._step = {} if is_last else now, steps
        interval = max(_FIRST_INTERVAL, min(steps // 8, _USUAL_INTERVAL), steps_per_row)
        self._next = steps + (interval | 1) - 1  # An odd one does not keep time with the accumulation of gradients.
        return ratios


def _is_large_table(weight: Weight) -> bool:
    return weight.is_sparse and math.prod(length or 1 for length in weight.shape) > _LARGEST_TABLE
