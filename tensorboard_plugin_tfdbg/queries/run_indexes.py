"""One revision of a run, with the indexes that queries need. Each is built when it is first asked for."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache

from ..diagnosis.results import Diagnosis
from ..store.index.trainings import TrainingTable, latest_trainings
from ..structure.navigator import Navigator
from .indexes.attribution import Attribution
from .indexes.event_clock import EventClock
from .indexes.event_groups import EventGroups
from .indexes.event_order import EventOrder
from .indexes.event_states import EventStates
from .indexes.lanes import Lanes
from .indexes.magnitude_tables import MagnitudeTables
from .indexes.series import Series
from .indexes.step_axis import StepAxis

_RECENT_ANSWERS = 32
T = TypeVar("T")
P = ParamSpec("P")


class _Once:
    """Several panes ask at the same moment. One of them builds, and the others wait for it."""

    def __init__(self) -> None:
        self._lock, self._value = threading.Lock(), list[Any]()

    def get(self, build: Callable[[], T]) -> T:
        with self._lock:
            if not self._value:
                self._value.append(build())
        value: T = self._value[0]
        return value


def built_once(build: Callable[Concatenate[RunIndexes, P], T]) -> Callable[Concatenate[RunIndexes, P], T]:
    """Keeps each result as long as the revision lives. So the arguments may take only a few values."""

    @functools.wraps(build)
    def built(run: RunIndexes, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run.kept((build, args, *kwargs.items()), lambda: build(run, *args, **kwargs))

    return built


class RunIndexes:
    def __init__(self, navigator: Navigator, diagnosis: Diagnosis) -> None:
        self.navigator, self.recording, self.diagnosis = navigator, navigator.recording, diagnosis
        self._lock = threading.Lock()
        self._kept: dict[Hashable, _Once] = {}
        self._recent: LRUCache[Hashable, _Once] = LRUCache(_RECENT_ANSWERS)

    def kept(self, key: Hashable, build: Callable[[], T]) -> T:
        return self._kept.setdefault(key, _Once()).get(build)

    def recent(self, key: Hashable, build: Callable[[], T]) -> T:
        """For answers of which there can be any number."""
        with self._lock:
            once = self._recent.setdefault(key, _Once())
        return once.get(build)

    @property
    @built_once
    def order(self) -> EventOrder:
        return EventOrder(self.recording)

    @property
    @built_once
    def groups(self) -> EventGroups:
        return EventGroups(self.navigator, self.order)

    @property
    @built_once
    def states(self) -> EventStates:
        return EventStates(self.navigator, self.diagnosis, self.order, self.groups)

    @property
    @built_once
    def attribution(self) -> Attribution:
        return Attribution(self.navigator, self.diagnosis, self.order, self.groups, self.states)

    @property
    @built_once
    def clock(self) -> EventClock:
        return EventClock(self.navigator, self.order)

    @property
    @built_once
    def axis(self) -> StepAxis:
        return StepAxis(self.navigator, self.order, self.groups, self.clock)

    @property
    @built_once
    def lanes(self) -> Lanes:
        return Lanes(self.order, self.groups, self.states)

    @property
    @built_once
    def series(self) -> Series:
        return Series(self.recording, self.groups, self.clock)

    @property
    @built_once
    def tables(self) -> MagnitudeTables:
        return MagnitudeTables(self.navigator, self.diagnosis, self.groups, self.clock, self.series)

    @property
    @built_once
    def trainings(self) -> list[TrainingTable]:
        return latest_trainings(self.recording.annotations.trainings[:])
