"""Counts, for each tensor, the events in which it held NaN or Inf. TensorBoard had this interface until 2.3."""

from __future__ import annotations

import math
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

__all__ = [
    "EventTrackerDescription",
    "HistoryTriplet",
    "NumericsAlert",
    "NumericsAlertHistory",
    "NumericsAlertRegistry",
    "NumericsAlertReportRow",
]

_KINDS = ("nan", "neg_inf", "pos_inf")
_NEVER = -1
_DROPPED_NAMES_KEPT = 100_000


class NumericsAlert(NamedTuple):
    """One value of a tensor, with how many of its elements were NaN, -Inf and +Inf."""

    device_name: str
    tensor_name: str
    timestamp: float
    nan_count: int
    neg_inf_count: int
    pos_inf_count: int


class NumericsAlertReportRow(NamedTuple):
    device_name: str
    tensor_name: str
    first_timestamp: float
    nan_event_count: int
    neg_inf_event_count: int
    pos_inf_event_count: int


class EventTrackerDescription(NamedTuple):
    event_count: int = 0
    first_timestamp: float = _NEVER
    last_timestamp: float = _NEVER


class HistoryTriplet(NamedTuple):
    device: str
    tensor: str
    jsonable_history: dict[str, EventTrackerDescription]


class NumericsAlertHistory:
    """The alerts of one tensor. An `event_key` is "nan", "neg_inf" or "pos_inf", or None for all three.

    A timestamp is -1 if there was no such event.
    """

    def __init__(self, initialization_list: Mapping[str, Sequence[Any]] | None = None) -> None:
        self._trackers = dict.fromkeys(_KINDS, EventTrackerDescription())
        for kind, numbers in (initialization_list or {}).items():
            match numbers:
                case (int(count), int() | float() as first, int() | float() as last) if (
                    kind in _KINDS and count >= 0 and math.isfinite(first + last)
                ):
                    self._trackers[kind] = EventTrackerDescription(count, first, last)
                case _:
                    raise ValueError(
                        f"A history maps nan, neg_inf and pos_inf to [count, first, last], not {kind!r:.50} to "
                        f"{numbers!r:.200}."
                    )

    def add(self, numerics_alert: NumericsAlert) -> None:
        time = numerics_alert.timestamp
        for kind, elements in zip(_KINDS, _counts(numerics_alert), strict=True):
            if elements:
                events, first, last = self._trackers[kind]
                span = (min(first, time), max(last, time)) if events else (time, time)
                self._trackers[kind] = EventTrackerDescription(events + 1, *span)

    def first_timestamp(self, event_key: str | None = None) -> float:
        return min((tracker.first_timestamp for tracker in self._with_events(event_key)), default=_NEVER)

    def last_timestamp(self, event_key: str | None = None) -> float:
        return max((tracker.last_timestamp for tracker in self._with_events(event_key)), default=_NEVER)

    def event_count(self, event_key: str | None = None) -> int:
        return sum(tracker.event_count for tracker in self._with_events(event_key))

    def create_jsonable_history(self) -> dict[str, EventTrackerDescription]:
        return dict(self._trackers)

    def _with_events(self, event_key: str | None) -> list[EventTrackerDescription]:
        trackers = self._trackers.values() if event_key is None else [self._trackers[event_key]]
        return [tracker for tracker in trackers if tracker.event_count]


class NumericsAlertRegistry:
    """The histories of the first `capacity` tensors that had an alert. Any thread may use it.

    `initialization_list` is what `create_jsonable_registry` gave. It is taken whole, whatever the capacity.
    """

    def __init__(self, capacity: int = 100, initialization_list: Iterable[Sequence[Any]] | None = None) -> None:
        if capacity < 0:
            raise ValueError(f"The capacity cannot be negative: {capacity}.")
        self._capacity = capacity
        self._lock = threading.Lock()
        self._histories: dict[tuple[str, str], NumericsAlertHistory] = {}
        self._dropped: dict[tuple[str, str], None] = {}
        for entry in initialization_list or ():
            match entry:
                case (str(device), str(tensor), Mapping() as trackers):
                    history = NumericsAlertHistory(trackers)
                case _:
                    raise ValueError(f"An entry of a registry is [device, tensor, history], not {entry!r:.200}.")
            if history.event_count():
                self._histories[device, tensor] = history

    def register(self, numerics_alert: NumericsAlert) -> None:
        """An alert whose counts are all zero is ignored, and takes no room."""
        if not any(_counts(numerics_alert)):
            return
        key = numerics_alert.device_name, numerics_alert.tensor_name
        with self._lock:
            if key not in self._histories and len(self._histories) < self._capacity:
                self._histories[key] = NumericsAlertHistory()
            if key in self._histories:
                self._histories[key].add(numerics_alert)
            elif len(self._dropped) < _DROPPED_NAMES_KEPT:
                self._dropped[key] = None

    def report(
        self, device_name_filter: str | None = None, tensor_name_filter: str | None = None
    ) -> list[NumericsAlertReportRow]:
        """A row for each tensor, the earliest first. A filter is a regex that the name must begin with."""
        devices, tensors = re.compile(device_name_filter or ""), re.compile(tensor_name_filter or "")
        with self._lock:
            rows = [
                NumericsAlertReportRow(*key, history.first_timestamp(), *map(history.event_count, _KINDS))
                for key, history in self._histories.items()
            ]
        chosen = (row for row in rows if devices.match(row.device_name) and tensors.match(row.tensor_name))
        return sorted(chosen, key=lambda row: row.first_timestamp)

    def dropped_tensors(self) -> list[tuple[str, str]]:
        """The device and the name of each tensor for which there was no room, up to 100,000."""
        with self._lock:
            return list(self._dropped)

    def create_jsonable_registry(self) -> list[HistoryTriplet]:
        with self._lock:
            return [HistoryTriplet(*key, one.create_jsonable_history()) for key, one in self._histories.items()]


def _counts(alert: NumericsAlert) -> tuple[int, int, int]:
    return alert.nan_count, alert.neg_inf_count, alert.pos_inf_count
