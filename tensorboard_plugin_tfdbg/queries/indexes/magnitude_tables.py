"""Tables of steps by tensors: how large each tensor was, and whether it held NaN or Inf."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...diagnosis.results import Diagnosis
from ...formats.health import Health
from ...formats.side_file import Watched
from ...store.index.columns import Array
from ...store.index.magnitudes import History, first_of_each_series
from ...structure.clock import StepScale
from ...structure.navigator import Navigator
from .event_clock import EventClock
from .event_groups import EventGroups
from .event_states import State
from .finding_events import events_on
from .series import Series

MAX_COLUMNS = 256


class MagnitudeTable(NamedTuple):
    """A row covers one training step or several."""

    first_steps: Array
    last_steps: Array
    groups: Array  # One for each column.
    log2_peaks: Array  # NaN where there was no finite value, or no size was recorded.
    states: Array

    def of_one_tensor(self, groups: Sequence[int]) -> MagnitudeTable:
        columns = np.isin(self.groups, groups)
        return self._replace(
            groups=self.groups[columns], log2_peaks=self.log2_peaks[:, columns], states=self.states[:, columns]
        )


def step_ranges(steps: Array) -> tuple[Array, Array]:
    """At most MAX_COLUMNS that cover these steps, which are sorted and distinct."""
    firsts = np.arange(0, len(steps), max(1, math.ceil(len(steps) / MAX_COLUMNS)))
    return steps[firsts], steps[np.append(firsts[1:], len(steps))[: len(firsts)] - 1]


def log2_peak(healths: Sequence[Health | None]) -> float:
    sizes = [abs(end) for health in healths if health for end in (health.min, health.max) if end is not None]
    return math.nan if not sizes else math.log2(max(sizes)) if max(sizes) else -math.inf


def overlaid(tables: Sequence[MagnitudeTable], tensor_of: Array) -> MagnitudeTable:
    """With a column for each tensor. `tensor_of` numbers the groups' tensors. The rows of longer tables come first."""
    firsts = lasts = np.empty(0, np.int64)
    for table in sorted(tables, key=lambda table: -len(table.first_steps)):
        is_new = lasts.searchsorted(table.first_steps) == firsts.searchsorted(table.last_steps, "right")
        firsts = np.sort(np.append(firsts, table.first_steps[is_new]))
        lasts = np.sort(np.append(lasts, table.last_steps[is_new]))
    groups = np.concatenate([table.groups for table in tables])
    tensors, places = np.unique(tensor_of[groups], return_index=True)
    peaks = np.full((len(firsts), len(tensors)), np.nan)
    states = np.zeros(peaks.shape, np.uint8)
    for table in tables:
        rows = lasts.searchsorted(table.first_steps).clip(max=len(lasts) - 1)
        fits = (firsts[rows] <= table.first_steps) & (table.last_steps <= lasts[rows])
        cells = np.ix_(rows[fits], tensors.searchsorted(tensor_of[table.groups]))
        np.fmax.at(peaks, cells, table.log2_peaks[fits])
        np.maximum.at(states, cells, table.states[fits])
    return MagnitudeTable(firsts, lasts, groups[places], peaks, states)


class MagnitudeTables:
    """From the history that our own recorder keeps of every step, also of those whose events it leaves out."""

    def __init__(
        self, navigator: Navigator, diagnosis: Diagnosis, groups: EventGroups, clock: EventClock, series: Series
    ) -> None:
        self._recording, self._groups = navigator.recording, groups
        harms = [ref for finding in diagnosis.findings if finding.harmful for ref in events_on(navigator, finding)]
        steps = [clock.of(ref)[0] for ref in harms]
        no_harm = math.inf if diagnosis.verdict in ("harmless", "clean") else 0
        self._harm_step = min((step for step in steps if step is not None), default=no_harm)
        histories = list(self._histories(min(map(navigator.time, harms), default=math.inf)))
        scales = series.step_scales([known[known >= 0] for _, known in histories])
        # A function has a history for each time that it was traced.
        traced: dict[Hashable, list[MagnitudeTable]] = defaultdict(list)
        for (history, known), scale in zip(histories, scales, strict=True):
            if table := self._table(history, known, scale):
                op = groups.all[table.groups[0]].op
                key = op and (tuple(graph.name for graph in op.graph.nesting()[:2]), series.setting(table.groups[0]))
                traced[key].append(table)
        self.all = [one[0] if len(one) == 1 else overlaid(one, groups.tensors) for one in traced.values()]

    def holding(self, groups: Sequence[int]) -> list[MagnitudeTable]:
        return [table for table in self.all if np.isin(table.groups, groups).any()]

    def best_for(self, groups: Sequence[int]) -> int:
        """The number of their own table, unless it is one of set-up or book-keeping, which says little."""
        own = max(self.holding(groups), key=lambda table: len(table.first_steps), default=None)
        fullest = max(self.all, key=lambda table: table.states.size, default=None)
        best = own if own and fullest and len(own.groups) * 10 > len(fullest.groups) else fullest
        return next((number for number, table in enumerate(self.all) if table is best), 0)

    def _histories(self, harm_time: float) -> Iterator[tuple[History, Array]]:
        """Each with the groups of its tensors, or -1 for those that left no event."""
        records = self._recording.annotations.magnitudes[:]
        # Later records merge older steps, so the steps up to the fault come from the one written at the fault.
        at_fault = {one.tensors[0]: one for one in first_of_each_series(r for r in records if r.time >= harm_time)}
        for latest in first_of_each_series(reversed(records)):
            history = _joined(at_fault.get(latest.tensors[0], latest), latest)
            groups = np.array([self._group_of(tensor) for tensor in history.tensors])
            if (groups >= 0).any():
                yield history, groups

    def _table(self, history: History, groups: Array, scale: StepScale) -> MagnitudeTable | None:
        """Rows that fall in the same training step become one, as those of a validation do."""
        firsts, lasts = scale(history.first_steps), scale(history.last_steps)
        rows, known = np.flatnonzero((firsts >= 0) & (lasts >= firsts)), np.flatnonzero(groups >= 0)
        if not len(rows):
            return None
        firsts, lasts, cells = firsts[rows], np.maximum.accumulate(lasts[rows]), np.ix_(rows, known)
        starts = np.flatnonzero(firsts > np.append(-1, lasts[:-1]))
        firsts, lasts = firsts[starts], np.maximum.reduceat(lasts, starts)
        is_bad = np.maximum.reduceat(history.bad_steps[cells], starts) > 0
        is_early = lasts < self._harm_step
        is_usual = is_early[:, None] | is_bad[is_early].any(axis=0)
        states = (is_bad * np.where(is_usual, State.HARMLESS, State.BAD)).astype(np.uint8)
        return MagnitudeTable(firsts, lasts, groups[known], np.fmax.reduceat(history.log2_peaks[cells], starts), states)

    def _group_of(self, tensor: Watched) -> int:
        return self._groups.of_tensor(tensor.graph_id, tensor.name, tensor.slot, tensor.code_location)


def _joined(earlier: History, latest: History) -> History:
    after = latest.last_steps > earlier.last_steps[-1]
    if not after.any():
        return earlier
    missing = ((0, 0), (0, len(latest.tensors) - len(earlier.tensors)))
    if missing[1][1] < 0:
        return latest
    return latest._replace(
        first_steps=np.append(earlier.first_steps, latest.first_steps[after].clip(earlier.last_steps[-1] + 1)),
        last_steps=np.append(earlier.last_steps, latest.last_steps[after]),
        log2_peaks=np.vstack([np.pad(earlier.log2_peaks, missing, constant_values=np.nan), latest.log2_peaks[after]]),
        bad_steps=np.vstack([np.pad(earlier.bad_steps, missing), latest.bad_steps[after]]),
    )
