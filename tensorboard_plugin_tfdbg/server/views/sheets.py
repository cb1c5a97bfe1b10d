"""Tables of steps by tensors: how large each tensor was, and whether it held NaN or Inf."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...diagnosis.navigator import Navigator
from ...diagnosis.results import Diagnosis
from ...formats.annotations import Magnitudes, Watched
from ...formats.health import Health
from ...store.columns import Array
from ...store.magnitudes import History, first_of_each_series
from .makers import Makers
from .states import State, events_on

MAX_COLUMNS = 256


class Sheet(NamedTuple):
    """A row covers one step or several."""

    first_steps: Array
    last_steps: Array
    makers: Array  # One for each column.
    log2_peaks: Array  # NaN where there was no finite value, or no size was recorded.
    states: Array


def step_ranges(steps: Array) -> tuple[Array, Array]:
    """At most MAX_COLUMNS that cover these steps, which are sorted and distinct."""
    firsts = np.arange(0, len(steps), max(1, math.ceil(len(steps) / MAX_COLUMNS)))
    return steps[firsts], steps[np.append(firsts[1:], len(steps))[: len(firsts)] - 1]


def log2_peak(healths: Sequence[Health | None]) -> float:
    sizes = [abs(end) for health in healths if health for end in (health.min, health.max) if end is not None]
    return math.nan if not sizes else math.log2(max(sizes)) if max(sizes) else -math.inf


class RecordedSheets:
    """From the history that our own recorder keeps of every step, also of those whose events it leaves out."""

    def __init__(self, navigator: Navigator, diagnosis: Diagnosis, makers: Makers) -> None:
        self._recording, self._makers = navigator.recording, makers
        harmful = [finding for finding in diagnosis.findings if finding.harmful]
        steps = [finding.step or 0 for finding in harmful]
        self._harm_step = min(steps, default=math.inf if diagnosis.verdict in ("harmless", "clean") else 0)
        harm_time = min((navigator.time(ref) for one in harmful for ref in events_on(navigator, one)), default=math.inf)
        self.all = list(self._sheets(self._recording.annotations.magnitudes[:], harm_time))

    def holding(self, makers: Sequence[int]) -> Sheet | None:
        found = (sheet for sheet in self.all if np.isin(sheet.makers, makers).any())
        return max(found, key=lambda sheet: len(sheet.first_steps), default=None)

    def best_for(self, makers: Sequence[int]) -> int:
        """The number of their own sheet, unless it is one of set-up or book-keeping, which says little."""
        own, fullest = self.holding(makers), max(self.all, key=lambda sheet: sheet.states.size, default=None)
        best = own if own and fullest and len(own.makers) * 10 > len(fullest.makers) else fullest
        return next((number for number, sheet in enumerate(self.all) if sheet is best), 0)

    def _sheets(self, records: list[Magnitudes], harm_time: float) -> Iterator[Sheet]:
        """Later records merge older steps, so the steps up to the fault come from the one written at the fault."""
        at_fault = {one.tensors[0]: one for one in first_of_each_series(r for r in records if r.time >= harm_time)}
        for latest in first_of_each_series(reversed(records)):
            history = _joined(at_fault.get(latest.tensors[0], latest), latest)
            makers = np.array([self._maker_of(tensor) for tensor in history.tensors])
            known = np.flatnonzero(makers >= 0)
            is_bad = history.bad_steps[:, known] > 0
            is_early = history.last_steps < self._harm_step
            is_usual = is_early[:, None] | is_bad[is_early].any(axis=0)
            states = (is_bad * np.where(is_usual, State.HARMLESS, State.BAD)).astype(np.uint8)
            if len(known):
                yield Sheet(
                    history.first_steps, history.last_steps, makers[known], history.log2_peaks[:, known], states
                )

    def _maker_of(self, tensor: Watched) -> int:
        if tensor.graph_id:
            op = self._recording.graphs.op(tensor.graph_id, tensor.name)
            return next(iter(self._recording.sites_by_tensor.get((op, tensor.slot), ()) if op else ()), -1)
        return self._eager_makers.get((tensor.name, self._recording.stacks.resolve(tensor.code_location).call_site), -1)

    @functools.cached_property
    def _eager_makers(self) -> dict[tuple[str, object], int]:
        firsts: dict[tuple[str, object], int] = {}
        for number, maker in enumerate(self._makers.all):
            if maker.kind == "eager" and (stack := self._makers.stack(maker)):
                firsts.setdefault((maker.op_type, stack.call_site), number)
        return firsts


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
