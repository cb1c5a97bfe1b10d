"""The signals of one training by step. Rows are merged in pairs whenever there are too many, so memory stays flat."""

from __future__ import annotations

import math
import statistics
import time
import zlib
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ....formats.training_records import Cut, Signal, Training
from ....store.index.columns import Array
from ....store.index.trainings import TrainingTable
from ....writing.descriptions import Frame
from ..dump import Dump
from .spikes import SpikeDetector

MOST_ROWS = 256
LOSS, LOSS_SCALE = 0, 1  # Columns.
_FIRST_LOSSES = 5
_FIRST_REVIEW, _MOST_STEPS_UNREVIEWED = 16, 500
_LARGEST = float(np.finfo(np.float32).max)

Frames = tuple[Frame, ...]


class PlacedCut(NamedTuple):
    cut: Cut
    frames: Frames
    handle_ids: frozenset[int]


class TrainingHistory:
    def __init__(self, number: int, loss: Signal, frames: Frames = (), *, guarded: bool = False) -> None:
        self.number, self.steps, self._guarded = number, 0, guarded
        self.model: str | None = None
        self.spikes = SpikeDetector()
        self.cuts: list[PlacedCut] = []
        self.steps_per_row = 1
        self._signals: list[tuple[Signal, Frames]] = []
        self._columns: dict[Hashable, int] = {}
        self._first_units: dict[int, int] = {}  # By the column of a dead share.
        self._last_live = np.empty(0, np.int64)  # The step, for each unit.
        self._first_losses: list[float] = []
        self._next_review, self._steps_written = _FIRST_REVIEW, 0
        self._bounds = np.zeros((0, 3), np.int64)  # The first step, the last, and their count.
        self._peaks: Array = np.empty((0, 0))
        self._totals: Array = np.empty((0, 0))
        self._seen: Array = np.empty((0, 0), np.uint32)
        self._bad: Array = np.empty((0, 0), np.uint32)
        self.column("loss", loss, frames)
        self.column("loss_scale", replace(loss, measure="loss_scale", dtype="float32"), frames)

    @property
    def width(self) -> int:
        return len(self._signals)

    def column(self, key: Hashable, signal: Signal, frames: Frames) -> int:
        if key not in self._columns:
            self._columns[key] = self.width
            if signal.units:
                self._first_units[self.width] = len(self._last_live)
                self._last_live = np.append(self._last_live, np.full(signal.units, -1))
            self._signals.append((signal, frames))
        return self._columns[key]

    def first_unit(self, column: int) -> int:
        return self._first_units[column]

    def add(self, step: int, values: Array, is_bad: Array, live_units: Array | None = None) -> None:
        """`values` has a number or NaN for each column. For a dead share, any number says that the op ran."""
        row, loss = self._open_row(step), float(values[LOSS])
        is_seen = values == values
        values[LOSS_SCALE] *= -1  # So that its peak is the lowest.
        np.fmax(self._peaks[row], values, out=self._peaks[row])
        np.add(self._totals[row], values, out=self._totals[row], where=is_seen)
        self._seen[row] += is_seen
        self._bad[row] += is_bad
        if live_units is not None:
            self._last_live[live_units] = step
        if is_seen[LOSS]:
            self._first_losses += [loss] * (len(self._first_losses) < _FIRST_LOSSES)
            self.spikes.add(step, loss)

    def is_due_for_review(self) -> bool:
        """It is true once, at intervals that grow with the training."""
        if self.steps < self._next_review:
            return False
        self._next_review = self.steps + min(max(_FIRST_REVIEW, self.steps // 8), _MOST_STEPS_UNREVIEWED)
        return True

    def table(self, *, is_over: bool) -> TrainingTable:
        """Its record has neither the values nor any place in the source."""
        rows, signals = -(-self.steps // self.steps_per_row), [signal for signal, _ in self._signals]
        self._make_room(rows)
        firsts, lasts, counts = self._bounds[:rows].T.copy()
        values, seen = self._peaks[:rows].copy(), self._seen[:rows]
        values[:, LOSS_SCALE] *= -1
        for column, signal in enumerate(signals):
            if signal.measure in ("loss", "saturated"):
                np.divide(self._totals[:rows, column], seen[:, column], values[:, column], where=seen[:, column] > 0)
            elif signal.measure == "dead":
                last_live = np.sort(self._last_live[self._first_units[column] :][: signal.units])
                values[:, column] = np.where(seen[:, column], last_live.searchsorted(firsts) / signal.units, np.nan)
            elif signal.measure == "update":  # A sample holds until the next.
                values[:, column] = values[np.maximum.accumulate(np.arange(rows) * (seen[:, column] > 0)), column]
        losses = self._first_losses
        record = Training(
            time=0,
            number=self.number,
            model=self.model,
            guarded=self._guarded,
            is_over=is_over,
            first_loss=min(losses[0], statistics.median(losses)) if losses else None,  # Unless it leaps at once.
            signals=signals,
            first_steps=firsts.tolist(),
            last_steps=lasts.tolist(),
            counts=counts.tolist(),
            values=b"",
            bad_steps=b"",
            spikes=tuple(self.spikes.found),
            cuts=tuple(one.cut for one in self.cuts),
        )
        values = values.clip(-_LARGEST, _LARGEST).astype("<f4")
        return TrainingTable(record, firsts, lasts, counts, values, self._bad[:rows].astype("<u4"))

    @property
    def is_stale_on_disk(self) -> bool:
        return self.steps >= max(2 * _FIRST_REVIEW, 1.5 * self._steps_written)

    def write(self, dump: Dump, *, is_over: bool) -> None:
        table, locate, self._steps_written = self.table(is_over=is_over), dump.code_location, self.steps
        is_kept = np.isfinite(table.values).any(axis=0) | table.bad_steps.any(axis=0)
        kept = (self._signals[column] for column in np.flatnonzero(is_kept))
        record = replace(
            table.record,
            time=max(time.time(), dump.time),
            signals=[replace(signal, code_location=locate(frames)) for signal, frames in kept],
            values=zlib.compress(table.values[:, is_kept].tobytes(), 1),
            bad_steps=zlib.compress(table.bad_steps[:, is_kept].tobytes(), 1),
            cuts=tuple(replace(one.cut, code_location=locate(one.frames)) for one in self.cuts),
        )
        dump.annotate(record)

    def _open_row(self, step: int) -> int:
        if self.steps == MOST_ROWS * self.steps_per_row:
            self._merge_pairs()
        row = self.steps // self.steps_per_row
        self._make_room(row + 1)
        first, _, count = self._bounds[row].tolist()
        self._bounds[row] = first if count else step, step, count + 1
        self.steps += 1
        return row

    def _make_room(self, rows: int) -> None:
        height, width = self._peaks.shape
        if rows > height or width < self.width:
            more = ((0, min(2 * rows, MOST_ROWS) - height if rows > height else 0), (0, self.width - width))
            self._bounds = np.pad(self._bounds, (more[0], (0, 0)))
            self._peaks = np.pad(self._peaks, more, constant_values=math.nan)
            self._totals, self._seen, self._bad = (np.pad(one, more) for one in (self._totals, self._seen, self._bad))

    def _merge_pairs(self) -> None:
        earlier, later = self._bounds[::2], self._bounds[1::2]
        self._bounds = np.column_stack([earlier[:, 0], later[:, 1], earlier[:, 2] + later[:, 2]])
        self._peaks = np.fmax(self._peaks[::2], self._peaks[1::2])
        self._totals, self._seen, self._bad = (one[::2] + one[1::2] for one in (self._totals, self._seen, self._bad))
        self.steps_per_row *= 2
