"""Sorts events by what they hold, and tells the NaN and Inf that did no harm from the rest."""

from __future__ import annotations

import enum

import numpy as np

from ...diagnosis.navigator import Navigator
from ...diagnosis.results import Diagnosis, Finding
from ...formats import health
from ...store.columns import Array
from ...store.refs import ExecutionRef, OpRef, TraceRef, parse_ref
from .makers import Makers
from .order import Order


class State(enum.IntEnum):
    """The higher, the more it matters. An event that holds several kinds has the highest."""

    FINE = 0
    HARMLESS = 1
    BAD = 2  # The recording does not say of which kind.
    POS_INF = 3
    NEG_INF = 4
    NAN = 5


def _state_of(flags: int) -> State:
    kinds = (health.NAN, State.NAN), (health.NEG_INF, State.NEG_INF), (health.POS_INF, State.POS_INF)
    return next((state for flag, state in kinds if flags & flag), State.BAD if flags else State.FINE)


STATE_OF_FLAGS = np.array([_state_of(flags & health.BAD) for flags in range(256)], np.uint8)


def events_on(navigator: Navigator, finding: Finding) -> list[ExecutionRef | TraceRef]:
    refs = (parse_ref(step.ref) for step in finding.path)
    return [ref for ref in refs if ref and not isinstance(ref, OpRef) and navigator.exists(ref)]


class States:
    """The diagnosis judges origins, not events. So an alert counts as harmless only where that follows:

    - it comes before the call in which the first harm was born, or the run has no harm at all; or
    - its tensor held the same before then, or on a harmless finding's path, and lies on no harmful one's.
    """

    def __init__(self, navigator: Navigator, diagnosis: Diagnosis, order: Order, makers: Makers) -> None:
        self._navigator, self._order, self._makers = navigator, order, makers
        paths = [(finding.harmful, events_on(navigator, finding)) for finding in diagnosis.findings]
        harmful = [ref for is_harmful, refs in paths if is_harmful for ref in refs]
        self.harm_begins = order.total if diagnosis.verdict in ("harmless", "clean") else 0
        if harmful:
            self.harm_begins = min(map(self._start_of_call, harmful))
        self._is_usual = np.zeros((len(makers), len(State)), bool)
        for begin, end in order.chunks(0, self.harm_begins if harmful else 0):
            states = STATE_OF_FLAGS[order.flags(begin, end)]
            if len(alerts := np.flatnonzero(states)):
                self._is_usual[makers.between(begin, end)[alerts], states[alerts]] = True
        for ref in (ref for is_harmful, refs in paths if not is_harmful for ref in refs):
            self._is_usual[makers.of(ref), self._held_by(ref)] = True
        self._is_usual[[makers.of(ref) for ref in harmful]] = False
        self._is_usual[:, State.FINE] = False

    def between(self, begin: int, end: int, makers: Array | None = None) -> Array:
        """`makers` are those of the range, if they are at hand."""
        states: Array = STATE_OF_FLAGS[self._order.flags(begin, end)]
        early = states[: max(0, self.harm_begins - begin)]
        np.minimum(early, np.uint8(State.HARMLESS), out=early)
        if end > self.harm_begins and self._is_usual.any():
            makers = self._makers.between(begin, end) if makers is None else makers
            states[self._is_usual[makers, states]] = State.HARMLESS
        return states

    def of(self, ref: ExecutionRef | TraceRef) -> State:
        state = self._held_by(ref)
        is_harmless = self._order.position(ref) < self.harm_begins or self._is_usual[self._makers.of(ref), state]
        return min(state, State.HARMLESS) if is_harmless else state

    def _held_by(self, ref: ExecutionRef | TraceRef) -> State:
        recording = self._navigator.recording
        events = recording.traces if isinstance(ref, TraceRef) else recording.executions
        return State(STATE_OF_FLAGS[events.flags[ref.index]])

    def _start_of_call(self, ref: ExecutionRef | TraceRef) -> int:
        """Within a call, traces are not written in the order in which values flow."""
        call = self._navigator.call(ref)
        return self._order.position(ref) if call is None else int(self._order.call_spans[0][call])
