"""Snapshots of the state, and all that has happened since."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...store.columns import Array
from ..internals import tf
from .errors import refusal
from .state import State, Values, size_in_bytes


@dataclass(eq=False)
class Step:
    number: int
    batch: dict[str, Any]  # By name. Each is a nest of tensors, arrays and Python values.
    run: Callable[[dict[str, Any]], Any]
    replay: Callable[[dict[str, Any]], Any] | None = None  # If it is not `run` itself.
    changes: Values = field(default_factory=dict)  # Made from outside, just before it.
    totals: Array | None = None  # Of the variables after it.

    def run_again(self, batch: dict[str, Any] | None = None) -> Any:
        return (self.replay or self.run)(with_own_arrays(batch or self.batch))


@dataclass(eq=False)
class _Segment:
    snapshot: Values
    steps: list[Step] = field(default_factory=list)
    size_in_bytes: int = 0  # Without the snapshot.


class Journal:
    """It keeps two segments where memory allows, so that a failure just after a snapshot still has a past."""

    def __init__(self, state: State, snapshot_every: int, memory_limit: int) -> None:
        self._state, self._snapshot_every, self._memory_limit = state, snapshot_every, memory_limit
        self._segments: deque[_Segment] = deque()

    @property
    def steps(self) -> list[Step]:
        return [step for segment in self._segments for step in segment.steps]

    @property
    def oldest_snapshot(self) -> Values:
        return self._segments[0].snapshot

    @property
    def latest_snapshot(self) -> tuple[int, Values]:
        """With the step that it was taken before."""
        return self._segments[-1].steps[0].number, self._segments[-1].snapshot

    def begin(self, step: Step) -> bool:
        """True if it took a snapshot."""
        state, segments = self._state, self._segments
        step.changes = state.changes_from_outside()
        size = sum(map(size_in_bytes, (*leaves(step.batch), *step.changes.values())))
        count = 2 if 2 * (state.size_in_bytes + size) <= self._memory_limit else 1
        is_full = not segments or len(segments[-1].steps) >= self._snapshot_every
        is_due = is_full or state.size_in_bytes + segments[-1].size_in_bytes + size > self._memory_limit / count
        if is_due:
            segments.append(_Segment(state.read()))
        while len(segments) > count:
            segments.popleft()
        segments[-1].steps.append(step)
        segments[-1].size_in_bytes += size
        return is_due

    def end(self) -> None:
        """No step had touched the variables that this one found, so every snapshot can have their first values."""
        for segment in self._segments if self._state.first_values else ():
            segment.snapshot = {**self._state.first_values, **segment.snapshot}
        self._state.first_values = {}
        if self._state.size_in_bytes > self._memory_limit:
            raise refusal(
                f"one snapshot of its variables takes {self._state.size_in_bytes:,} bytes, "
                f"and memory_limit is {self._memory_limit:,}"
            )

    def clear(self) -> None:
        self._segments.clear()
        self._state.first_values = {}


def leaves(nest: Any) -> list[Any]:
    """Unlike `tf.nest.flatten`, it takes a dict whose keys cannot be sorted."""
    if isinstance(nest, Mapping | list | tuple):
        return [leaf for part in (nest.values() if isinstance(nest, Mapping) else nest) for leaf in leaves(part)]
    return [] if isinstance(nest, tf.Variable) else list(tf.nest.flatten(nest, expand_composites=True))


def with_own_arrays(batch: dict[str, Any]) -> dict[str, Any]:
    """Tensors never change, but a program may fill the same array or list again for its next batch."""
    copied: dict[str, Any] = tf.nest.map_structure(lambda x: x.copy() if isinstance(x, np.ndarray) else x, batch)
    return copied
