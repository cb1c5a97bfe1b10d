"""Append-only NumPy columns that one thread writes while others read."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


class Column:
    def __init__(self, dtype: npt.DTypeLike) -> None:
        self._data: Array = np.empty(0, dtype)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def extend(self, values: npt.ArrayLike) -> None:
        added = np.asarray(values, self._data.dtype)
        end = self._length + len(added)
        if end > len(self._data):
            # Spare capacity is never touched, so it takes address space but no memory.
            grown = np.empty(max(end, 2 * len(self._data)), self._data.dtype)
            grown[: self._length] = self._data[: self._length]
            self._data = grown
        self._data[self._length : end] = added
        self._length = end

    def view(self) -> Array:
        """The rows so far. Later appends do not change it."""
        return self._data[: self._length]


def earlier_equals(keys: Array) -> Array:
    """For each element, how many before it are equal to it."""
    order = np.argsort(keys, kind="stable")
    in_order = keys[order]
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(in_order, in_order)
    return ranks
