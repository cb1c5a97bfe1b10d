"""Append-only NumPy columns. One thread writes them, and hands views to the others."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from .mapping import Array, scratch_array

__all__ = ["Array", "Column", "blocks", "earlier_equals", "scratch_array"]
_BLOCK_ROWS = 1 << 20


class Column:
    """Its first rows may be saved in a file. The rest are in memory."""

    def __init__(self, dtype: npt.DTypeLike) -> None:
        self.saved: Array = np.empty(0, dtype)
        self._data: Array = np.empty(0, dtype)
        self._length = 0

    def __len__(self) -> int:
        return len(self.saved) + self._length

    @property
    def unsaved(self) -> Array:
        return self._data[: self._length]

    def extend(self, values: npt.ArrayLike) -> None:
        added = np.asarray(values, self._data.dtype)
        end = self._length + len(added)
        if end > len(self._data):
            # Spare capacity is never touched, so it takes address space but no memory.
            grown = np.empty(max(end, 2 * len(self._data)), self._data.dtype)
            grown[: self._length] = self.unsaved
            self._data = grown
        self._data[self._length : end] = added
        self._length = end

    def view(self) -> Array:
        """The rows so far. Later appends do not change it."""
        if len(self.saved) and self._length:
            self.replace(np.concatenate([self.saved, self.unsaved]))
        return self.saved if len(self.saved) else self.unsaved

    def replace(self, rows: Array) -> None:
        self.saved, self._data, self._length = np.empty(0, rows.dtype), rows, len(rows)

    def move_to(self, saved: Array) -> None:
        """All its rows are now in a file."""
        self.saved, self._data, self._length = saved, np.empty(0, saved.dtype), 0


def blocks(length: int) -> Iterator[slice]:
    """Work on a long column goes block by block, so that its temporary arrays stay small."""
    return (slice(begin, min(begin + _BLOCK_ROWS, length)) for begin in range(0, length, _BLOCK_ROWS))


def earlier_equals(keys: Array) -> Array:
    """For each element, how many before it are equal to it."""
    order = np.argsort(keys, kind="stable")
    in_order = keys[order]
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(in_order, in_order)
    return ranks
