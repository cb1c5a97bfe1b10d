"""Snapshots of the state, and all that has happened since."""

from __future__ import annotations

import contextlib
import math
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..core.call_sites import CallSite
from .interface import Adapter, Step, Values

_BYTES_ON_DEVICES = 1 << 27  # Of a segment's batches. Copying one to the host would make the host wait.
_SITES_KEPT = 50_000
assigned_at: OrderedDict[int, CallSite] = OrderedDict()  # Where each variable was last assigned to, between steps.


def note_assignment(key: int, site: CallSite) -> bool:
    """True if the last one came from the same place."""
    is_repeat = assigned_at.pop(key, None) is site
    assigned_at[key] = site
    if len(assigned_at) > _SITES_KEPT:
        assigned_at.popitem(last=False)
    return is_repeat


def forget_assignments(keys: Iterable[int]) -> None:
    """These variables have since been written in another way."""
    for key in keys:
        assigned_at.pop(key, None)


@dataclass(eq=False)
class Segment:
    snapshot: Values
    steps: list[Step] = field(default_factory=list)
    count: int = 0
    size_in_bytes: int = 0  # Without the snapshot.
    bytes_on_devices: int = 0


class Journal:
    """It keeps two segments where memory allows, so that a failure just after a snapshot still has a past."""

    def __init__(self, adapter: Adapter, snapshot_every: int, batch_limit: int) -> None:
        """`batch_limit`: a segment's batches may take so many bytes, or as many as a snapshot."""
        self._adapter, self._snapshot_every, self._batch_limit = adapter, snapshot_every, batch_limit
        self.segments: deque[Segment] = deque()  # Empty if the last step cannot be replayed.
        self._last_size = 0

    @property
    def keeps_two(self) -> bool:
        return 2 * (self._adapter.state.size_in_bytes + self._last_size) <= self._adapter.state.room

    def begin(self, step: Step) -> bool:
        """True if it took a snapshot."""
        state, segments = self._adapter.state, self.segments
        step.changes = state.changes_from_outside()
        step.changed_at = {key: assigned_at.get(key) for key in step.changes}
        if not state.fits:
            return False
        count = 1 + self.keeps_two
        room = min(state.room / count - state.size_in_bytes, max(self._batch_limit, state.size_in_bytes))
        last = segments[-1] if segments else None
        is_due = last is None or last.count >= self._snapshot_every or last.size_in_bytes + self._last_size > room
        del last
        while len(segments) > count - is_due:  # Before the next is taken, or there would be three.
            segments.popleft()
        if is_due:
            segments.append(Segment(state.snapshot()))
        segments[-1].steps.append(step)
        return is_due

    def end(self, step: Step) -> bool:
        """False if the step's inputs could not be kept."""
        state, segments = self._adapter.state, self.segments
        room_on_devices = _BYTES_ON_DEVICES - segments[-1].bytes_on_devices if segments else math.inf
        sizes = self._adapter.keep_inputs(step, room_on_devices)
        if sizes is None or not state.fits or not segments:
            self.clear()
            return sizes is not None
        if state.first_values:  # No step had touched the variables that this one found, so they suit every snapshot.
            first_values, state.first_values = state.stored(state.first_values), {}
            for segment in segments:
                segment.snapshot = {**first_values, **segment.snapshot}
        self._last_size, on_devices = sizes
        segments[-1].count += step.count
        segments[-1].size_in_bytes += self._last_size
        segments[-1].bytes_on_devices += on_devices
        return True

    @contextlib.contextmanager
    def without_latest(self) -> Iterator[None]:
        """For a step that was begun before the one before it was found to have failed."""
        segment, segments = self.segments[-1], self.segments
        step = segment.steps.pop()
        if is_first := not segment.steps:
            segments.pop()
        yield
        if segments:
            segment.steps.append(step)
            segments.extend([segment] * is_first)

    def rebuild(self) -> Any:
        """Makes the state after the latest step again, and gives that step's results."""
        state, segment = self._adapter.state, self.segments[-1]
        state.assign(segment.snapshot)
        for step in segment.steps:
            state.assign(step.changes)
            results = self._adapter.run_again(step)
        return results

    def clear(self) -> None:
        self.segments.clear()
        self._adapter.state.first_values = {}
