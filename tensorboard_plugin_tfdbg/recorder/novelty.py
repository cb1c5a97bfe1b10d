"""Tells a NaN or Inf that is news from one that has been judged before.

A value that was harmless can turn harmful only by going somewhere new, which makes another tensor bad.
So a mask in every step is looked at once.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from ..formats.health import BAD, flags_of
from .events import Event, is_bad
from .steps import key_of

# Updates that are skipped in every step do harm only by going on. So a series is judged again as it doubles.
LONG_SERIES = 64


class Novelty:
    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._unbroken: Counter[Hashable] = Counter()  # For each event, for how many cycles it has been bad.
        self._last_cycle: dict[Hashable, int] = {}

    @property
    def has_seen_any(self) -> bool:
        return bool(self._seen)

    def is_new(self, event: Event) -> bool:
        before = len(self._seen)
        self._seen.update(_marks(event))
        return len(self._seen) > before

    def ends_long_series(self, event: Event, cycle: int) -> bool:
        key = key_of(event)
        last, self._last_cycle[key] = self._last_cycle.get(key, -1), cycle
        if last == cycle:
            return False
        length = self._unbroken[key] = self._unbroken[key] + 1 if last == cycle - 1 else 1
        return length >= LONG_SERIES and length.bit_count() == 1


def _marks(event: Event) -> Iterator[Hashable]:
    key = key_of(event)
    healths = (*(output.health for output in event.outputs), *event.arguments)
    yield from ((key, place, flags_of(health) & BAD) for place, health in enumerate(healths) if is_bad(health))
    yield from (
        (trace.site.op.tensor_ids[0], flags_of(trace.health) & BAD) for trace in event.traces if is_bad(trace.health)
    )
    if event.layout is not None and event.log is not None and event.graph is not None:
        index = event.layout.index
        extremes = event.log[index.positions]
        bad = ~(extremes < math.inf)
        kinds = np.unique(2 * index.site_numbers[bad] + np.isnan(extremes[bad]))
        yield from ((event.graph.id, kind) for kind in kinds.tolist())
