"""How large each tensor has been, for eager ops and for each function."""

from __future__ import annotations

import math
import weakref
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...formats.health import Health
from ...store.index.columns import Array
from ...writing.descriptions import Site
from ...writing.magnitude_series import MOST_TENSORS, Series
from .call_sites import CallSite
from .events import Event
from .log_layout import Layout, Trace

_SERIES_KEPT = 16  # A program that traces anew at every step must not pile them up.


class EagerResult(NamedTuple):
    op_type: str
    site: CallSite
    slot: int
    dtype: str


class _GraphSeries(Series[Site]):
    """For a function, or a session's fetches. A function's copies probe different tensors, and share one history."""

    def __init__(self) -> None:
        super().__init__()
        self._of_layouts: weakref.WeakKeyDictionary[Layout, Array] = weakref.WeakKeyDictionary()

    def add_step(self, step: int, logs: Sequence[tuple[Layout, Array]], traces: Sequence[Trace] = ()) -> bool:
        for layout, _ in logs:
            if layout not in self._of_layouts:
                self._of_layouts[layout] = np.array(list(map(self._column, layout.index.sites)), np.int64)
        for trace in traces:
            if trace.health is not None:
                self.note(self._column(trace.site), _peak_of(trace.health), trace.health.finite is False)
        row = self.open_row(step)
        for layout, log in logs:
            index, columns = layout.index, self._of_layouts[layout]
            extremes = log[index.positions]
            sizes = np.abs(extremes)
            if not sizes.max(initial=0) < math.inf:
                row.bad_steps[columns[index.site_numbers[~(extremes < math.inf)]]] = 1
                sizes[np.isinf(sizes)] = math.nan
            if len(columns):
                row.peaks[columns] = np.fmax(row.peaks[columns], np.fmax.reduceat(sizes, index.starts))
        return self.end_step(row)

    def _column(self, site: Site) -> int:
        column = self.columns.get((site.op, site.slot))
        return self.add_column((site.op, site.slot), site, site.dtype.name) if column is None else column


class History:
    def __init__(self) -> None:
        self._eager = Series[EagerResult]()
        self._by_function: OrderedDict[Hashable, _GraphSeries] = OrderedDict()
        self._cycle = 0

    def all_series(self) -> list[Series[Any]]:
        every: list[Series[Any]] = [self._eager, *self._by_function.values()]
        return [series for series in every if series.tensors]

    def add(self, event: Event, step: int, cycle: int) -> bool:
        """True if a tensor has come near its dtype's limit for the first time."""
        eager, near = self._eager, False
        if cycle != self._cycle and eager.open_step is not None:
            near = eager.end_step(eager.open_row(eager.open_step))
        self._cycle = cycle
        if event.layout is not None and event.log is not None:
            for offset, layout, log in event.layout.by_step(event.log):
                near |= self._series(event.graph).add_step(step + offset, [(layout, log)])
        elif event.graph is not None:
            near |= self._series(event.fetches or event.graph).add_step(step, event.logs, event.traces)
        elif event.op_type is not None:
            for slot, (_, _, health) in enumerate(event.outputs):
                if health is not None:
                    eager.open_step = max(step, eager.open_step or 0)
                    self._note_result(EagerResult(event.op_type, event.site, slot, health.dtype or ""), health)
        return near

    def _note_result(self, result: EagerResult, health: Health) -> None:
        column = self._eager.columns.get(result)
        if column is None:
            if len(self._eager.tensors) >= MOST_TENSORS:
                return
            column = self._eager.add_column(result, result, result.dtype)
        self._eager.note(column, _peak_of(health), health.finite is False)

    def _series(self, key: Hashable) -> _GraphSeries:
        if key not in self._by_function:
            self._by_function[key] = _GraphSeries()
            if len(self._by_function) > _SERIES_KEPT:
                self._by_function.popitem(last=False)
        self._by_function.move_to_end(key)
        return self._by_function[key]


def _peak_of(health: Health) -> float:
    return math.nan if health.min is None or health.max is None else max(-health.min, health.max)
