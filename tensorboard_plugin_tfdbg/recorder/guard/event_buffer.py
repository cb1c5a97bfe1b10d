"""The recorded events of a replay, or of an eager loop, held in memory until it is known whether they matter."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.call_sites import CallSite
from ..core.dump import Dump
from ..core.event_retention import EventRetention
from ..core.events import Event, Listener
from ..core.magnitude_history import History

CYCLES_KEPT, _RECORDS_KEPT = 32, 200_000


@dataclass
class _Cycle:
    number: int
    events: list[tuple[Event, int]] = field(default_factory=list)  # With their steps.
    records: int = 0


class EventBuffer(Listener):
    """Keeps the last steps, as `tfdbg.record` does, under the numbers that it is told."""

    def __init__(self) -> None:
        self.from_pipelines: Sequence[Event] = ()  # From before the steps.
        self.site: CallSite | None = None  # While the guard repeats what the program did there.
        self._history = History()
        self._cycles = deque([_Cycle(0)])
        self.step = self._records = 0

    @property
    def latest_events(self) -> list[Event]:
        number = self._cycles[-1].number
        return [event for cycle in self._cycles if cycle.number == number for event, _ in cycle.events]

    def begin(self, step: int) -> None:
        self.step = step
        self._next_cycle(self._cycles[-1].number + 1)

    def hear(self, event: Event) -> None:
        event.site = self.site or event.site
        self.add(event, self.step)

    def add(self, event: Event, step: int) -> None:
        if self._cycles[-1].records > _RECORDS_KEPT // 4:  # So that a loop with no steps is let go of in parts.
            self._next_cycle(self._cycles[-1].number)
        cycle = self._cycles[-1]
        self._history.add(event, step, cycle.number)
        cycle.events.append((event, step))
        cycle.records += event.record_count
        self._records += event.record_count

    def write(self, dump: Dump) -> None:
        for event in self.from_pipelines:
            dump.write_event(event, self.step)
        retention = EventRetention(dump)
        for cycle in self._cycles:
            for event, step in cycle.events:
                retention.add(event, step, cycle.number)
        retention.write_window()
        dump.write_history(self._history.all_series())

    def fail(self, error: Exception) -> None:
        raise error

    def abandon(self) -> None:
        """It writes nothing by itself."""

    def _next_cycle(self, number: int) -> None:
        cycles = self._cycles
        cycles.append(_Cycle(number))
        while len(cycles) > CYCLES_KEPT or (len(cycles) > 2 and self._records > _RECORDS_KEPT):
            self._records -= cycles.popleft().records
