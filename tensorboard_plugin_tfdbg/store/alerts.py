"""All executions and traces that hold NaN or Inf, in time order."""

from __future__ import annotations

import numpy as np

from .events import Executions, Traces
from .refs import ExecutionRef, TraceRef


class Alerts:
    def __init__(self, executions: Executions, traces: Traces) -> None:
        self._executions, self._traces = executions.alerts, traces.alerts
        times = np.concatenate([traces.time[self._traces], executions.time[self._executions]])
        self._order = np.argsort(times, kind="stable")
        self._times = times[self._order]

    def __len__(self) -> int:
        return len(self._order)

    def at(self, position: int) -> ExecutionRef | TraceRef | None:
        if not 0 <= position < len(self):
            return None
        found = int(self._order[position])
        if found < len(self._traces):
            return TraceRef(int(self._traces[found]))
        return ExecutionRef(int(self._executions[found - len(self._traces)]))

    def around(self, event: ExecutionRef | TraceRef | None, time: float) -> tuple[int, int | None, int]:
        """The positions of the previous alert, of this event if it is one, and of the next."""
        begin, end = int(self._times.searchsorted(time)), int(self._times.searchsorted(time, "right"))
        if event is not None:
            is_trace = isinstance(event, TraceRef)
            own = self._traces if is_trace else self._executions
            found = int(own.searchsorted(event.index))
            if found < len(own) and own[found] == event.index:
                entry = found if is_trace else found + len(self._traces)
                position = begin + int(self._order[begin:end].searchsorted(entry))
                return position - 1, position, position + 1
        return begin - 1, None, begin
