"""Gathers what was measured in a step into one vector, and tells where each tensor's numbers lie in it."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from ....formats.health import Health
from ....store.index.columns import Array
from ..events import Event
from ..log_layout import Layout, Places
from .step_graph import Node

_ALWAYS = 0  # The vector begins with a 1, which says of every eager op that it ran.
_NONE = (-math.inf, -math.inf)  # As a log has it of an empty tensor.


class Numbers:
    """It serves every step that runs the same ops. Only the events that it was asked about are gathered."""

    def __init__(self) -> None:
        self._parts: dict[tuple[int, int | str], int] = {}  # By event, and by slot or field: where it begins.
        self._size = 1
        self._places = functools.cache(Layout.places)

    def extremes(self, node: Node, events: Sequence[Event]) -> Places | None:
        """The negated minimum, and the maximum."""
        if node.op is not None:
            return self._in_log(node, events[node.event], 0)
        health = events[node.event].outputs[node.slot].health
        return Places(health.dtype or "", [_ALWAYS], [self._part(node.event, node.slot, 2)]) if health else None

    def units(self, node: Node, events: Sequence[Event]) -> Places | None:
        event = events[node.event]
        if node.op is not None:
            return self._in_log(node, event, 1)
        if event.units is None or (health := event.outputs[node.slot].health) is None:
            return None
        return Places(health.dtype or "", [_ALWAYS], [self._part(node.event, "units", len(event.units))])

    def is_measured(self, node: Node, events: Sequence[Event]) -> bool:
        event = events[node.event]
        if node.op is None:
            return event.outputs[node.slot].health is not None
        return event.layout is not None and (node.op, node.slot) in self._places(event.layout)[0]

    def forget_layouts(self) -> None:
        self._places.cache_clear()

    def gather(self, events: Sequence[Event]) -> Array:
        parts: list[Sequence[float] | Array] = [(1.0,)]
        for position, part in self._parts:
            event = events[position]
            parts.append(getattr(event, part) if isinstance(part, str) else _extremes(event.outputs[part].health))
        return np.concatenate(parts)

    def _in_log(self, node: Node, event: Event, table: int) -> Places | None:
        assert node.op is not None
        if event.layout is None or not (places := self._places(event.layout)[table].get((node.op, node.slot))):
            return None
        start = self._part(node.event, "log", event.layout.size).start
        numbers: list[Sequence[int]] = [[start + number for number in own] for own in places.numbers]
        return Places(places.dtype, [start + ran for ran in places.ran], numbers)

    def _part(self, position: int, part: int | str, length: int) -> range:
        if (position, part) not in self._parts:
            self._parts[position, part] = self._size
            self._size += length
        return range(self._parts[position, part], self._parts[position, part] + length)


def _extremes(health: Health | None) -> tuple[float, float]:
    if health is not None and health.finite is False:
        return math.nan, math.nan
    return _NONE if health is None or health.min is None or health.max is None else (-health.min, health.max)
