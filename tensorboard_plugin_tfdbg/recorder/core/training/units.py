"""Sums up the units of an activation in a few numbers, from a sample of its elements.

For a rectifier they are each unit's largest value. For any other they are how many elements are saturated, how many
were looked at, and their largest magnitude. A framework may compute the same on its device.
"""

from __future__ import annotations

import numpy as np

from ....dialects.kinds import Activation
from ....store.index.columns import Array

_MOST_UNITS, _MOST_ROWS, _MOST_POSITIONS, _HIGHEST_RANK = 64, 64, 8, 5
# The middle of the range, and how far from it an element is saturated. The slope there is 2% of the steepest.
SATURATION = {Activation.SIGMOID: (0.5, 0.495), Activation.TANH: (0.0, 0.99), Activation.SOFTMAX: (0.0, 0.99)}


def sample_slices(shape: tuple[int | None, ...] | None, activation: Activation) -> tuple[slice, ...] | None:
    """The units lie along the last axis. None if they cannot be told."""
    if shape is None or not 2 <= len(shape) <= _HIGHEST_RANK or not shape[-1]:
        return None
    if activation is Activation.SOFTMAX and shape[-1] == 1:  # It is constant, which is no matter of its input's size.
        return None
    rows, *positions = map(_spread, shape[:-1], (_MOST_ROWS, *[_MOST_POSITIONS] * _HIGHEST_RANK))
    return rows, *positions, slice(0, shape[-1] if activation is Activation.SOFTMAX else min(shape[-1], _MOST_UNITS), 1)


def _spread(length: int | None, most: int) -> slice:
    return slice(0, most, 1) if length is None else slice(0, length, max(1, -(-length // most)))


def summary_of(sample: Array, activation: Activation) -> Array:
    rows = sample.reshape(-1, sample.shape[-1]).astype(np.float64)
    if activation is Activation.RECTIFIER:
        largest: Array = rows.max(axis=0, initial=0)
        return largest
    middle, reach = SATURATION[activation]
    values = rows.max(axis=1) if activation is Activation.SOFTMAX else rows
    return np.array([np.count_nonzero(np.abs(values - middle) > reach), values.size, np.abs(values).max(initial=0)])
