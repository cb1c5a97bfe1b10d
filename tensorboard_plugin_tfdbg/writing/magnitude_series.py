"""How large tensors have been, by step.

The first steps and the latest are kept one by one. Those between are merged, so memory grows with the logarithm of
their number.
"""

from __future__ import annotations

import math
import zlib
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt

from ..formats.side_file import Magnitudes, Watched
from ..formats.tensors import LARGEST, NEAR_LIMIT

Tensor = TypeVar("Tensor")

MOST_TENSORS = 20_000  # Of a series that is fed a value at a time.
_FIRST_STEPS = 64  # Two runs mostly part early, and a comparison names the step.
_RECENT_STEPS, _ROWS_PER_LEVEL = 64, 16


class Row(NamedTuple):
    first_step: int
    last_step: int
    peaks: npt.NDArray[Any]  # NaN where there was no finite value. Rows from before a tensor was seen are shorter.
    bad_steps: npt.NDArray[Any]


class Series(Generic[Tensor]):
    """The tensors of one graph, or the eager ops' results. Each has a column."""

    def __init__(self) -> None:
        self.tensors: list[Tensor] = []
        self.dtypes: list[str] = []
        self.columns: dict[Hashable, int] = {}
        self.open_step: int | None = None  # If it is set, `rows` also has the step that has not ended.
        self._peaks: dict[int, float] = {}  # Of that step, by column.
        self._bad: set[int] = set()
        self._first: list[Row] = []
        self._levels: list[deque[Row]] = [deque()]  # A row of level n covers 2**n steps.
        self._alarms = np.empty(0)

    def add_column(self, key: Hashable, tensor: Tensor, dtype: str) -> int:
        self.columns[key] = column = len(self.tensors)
        self.tensors.append(tensor)
        self.dtypes.append(dtype)
        return column

    def note(self, column: int, peak: float, is_bad: bool) -> None:
        """One value. `peak` is its largest finite magnitude, or NaN."""
        if peak > self._peaks.get(column, -math.inf):
            self._peaks[column] = peak
        if is_bad:
            self._bad.add(column)

    def open_row(self, step: int) -> Row:
        """What has been noted since the last step ended."""
        peaks, bad = np.full(len(self.tensors), math.nan), np.zeros(len(self.tensors), np.uint32)
        if self._peaks:
            peaks[list(self._peaks)] = list(self._peaks.values())
        if self._bad:
            bad[list(self._bad)] = 1
        return Row(step, step, peaks, bad)

    def end_step(self, row: Row) -> bool:
        """`row` is the open one. True if a tensor has come near its dtype's limit for the first time."""
        if not self.tensors:
            return False
        self._peaks.clear()
        self._bad.clear()
        (self._first if len(self._first) < _FIRST_STEPS else self._levels[0]).append(row)
        for level, rows in enumerate(self._levels):
            if len(rows) < (_ROWS_PER_LEVEL if level else _RECENT_STEPS) + 2:
                break
            if level + 1 == len(self._levels):
                self._levels.append(deque())
            self._levels[level + 1].append(_merged(rows.popleft(), rows.popleft()))
        if len(self._alarms) < len(self.dtypes):
            self._alarms = np.append(self._alarms, list(map(_alarm, self.dtypes[len(self._alarms) :])))
        near = row.peaks >= self._alarms
        if not near.any():
            return False
        self._alarms[near] = math.inf
        return True

    def rows(self) -> list[Row]:
        rows = [row for rows in (self._first, *reversed(self._levels)) for row in rows]
        if self.open_step is not None and (self._peaks or self._bad):
            rows.append(self.open_row(self.open_step))
        return rows

    def record(self, time: float, describe: Callable[[Tensor, str], Watched]) -> Magnitudes:
        """`describe` is given each tensor and its dtype."""
        tensors = list(map(describe, self.tensors, self.dtypes))
        rows = [_padded(row, len(tensors)) for row in self.rows()]
        with np.errstate(divide="ignore"):
            peaks = np.log2([row.peaks for row in rows]).astype("<f4")
        bad_steps = np.array([row.bad_steps for row in rows], "<u4")
        steps = [row.first_step for row in rows], [row.last_step for row in rows]
        return Magnitudes(
            time, tensors, *steps, zlib.compress(peaks.tobytes(), 1), zlib.compress(bad_steps.tobytes(), 1)
        )


def _padded(row: Row, width: int) -> Row:
    missing = width - len(row.peaks)
    if not missing:
        return row
    peaks = np.pad(row.peaks, (0, missing), constant_values=math.nan)
    return row._replace(peaks=peaks, bad_steps=np.pad(row.bad_steps, (0, missing)))


def _merged(earlier: Row, later: Row) -> Row:
    earlier = _padded(earlier, len(later.peaks))
    return Row(
        earlier.first_step, later.last_step, np.fmax(earlier.peaks, later.peaks), earlier.bad_steps + later.bad_steps
    )


def _alarm(dtype: str) -> float:
    return LARGEST[dtype] * NEAR_LIMIT[dtype] if dtype in LARGEST else math.inf
