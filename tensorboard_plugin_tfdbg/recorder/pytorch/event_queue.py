"""Holds a step's ops until their probes have been fetched, and then tells them as events."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...dialects.pytorch import op_kinds
from ...formats.health import NAN, Health, flags_of, health_from_extremes
from ...writing.descriptions import Differentiation, Output
from ..core.events import Event, Listener, Moment
from . import variables
from .call_sites import Place
from .measuring import Measurement, fetch
from .storages import Value

_NO_FLOATS = Health()


@dataclass(eq=False, slots=True)
class Context:
    """What all the events of one op have in common."""

    place: Place
    moment: Moment
    taped: bool = False
    forward_id: int = 0  # In the backward pass. It is -1 if the forward op is not known.
    has_few_probes: bool = False


@dataclass(eq=False, slots=True)
class QueuedOp:
    name: str
    context: Context
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    time: float
    data: Any = None  # For a batch, its tensor.
    units: Any = None


@dataclass(eq=False, slots=True)
class QueuedGradients:
    differentiation: Differentiation | None  # None once a later backward pass has added to them.
    handles: Sequence[Any]


class EventQueue:
    def __init__(self) -> None:
        self.items: list[QueuedOp | QueuedGradients] = []
        self.bad_values: list[Value] = []  # That have been told. The owner empties it.
        self._probed: list[Measurement] = []

    def add(self, name: str, context: Context, inputs: Sequence[Value], outputs: Sequence[Value]) -> QueuedOp:
        for value in inputs:
            value.is_used = True
        self.items.append(op := QueuedOp(name, context, inputs, outputs, time.time()))
        return op

    def measure(self, tensor: Any) -> Measurement:
        measurement = Measurement(tensor)
        if measurement.probe:
            self._probed.append(measurement)
        return measurement

    def take_back(self, name: str, result: Value) -> None:
        """The last op, if it is one of that name with that result."""
        last = self.items[-1] if self.items else None
        if isinstance(last, QueuedOp) and last.name == name and result in last.outputs:
            self.items.pop()

    def settle(self) -> None:
        """The host waits for the device."""
        summarised = [op for op in self.items if isinstance(op, QueuedOp) and hasattr(op.units, "device")]
        summarised = [op for op in summarised if not isinstance(op.units, np.ndarray)]
        probed, self._probed = self._probed, []
        for op, units in zip(summarised, fetch(probed, [op.units for op in summarised]), strict=True):
            op.units = units

    def tell(self, audience: Sequence[Listener], on_fault: Callable[[Exception], None]) -> None:
        """A listener catches its own faults, so what it raises is meant for the program."""
        try:
            self.settle()
            items, self.items = self.items, []
            events = [self._event(item) if isinstance(item, QueuedOp) else item for item in items]
        except Exception as error:
            self.items = []
            on_fault(error)
            return
        last = next((event for event in reversed(events) if isinstance(event, Event)), None)
        for event in events:
            for listener in audience:
                if isinstance(event, Event):
                    event.has_successor = event is not last
                    listener.hear(event)
                elif event.differentiation is not None:
                    listener.hear_gradients(event.differentiation, event.handles)
            if isinstance(event, Event):
                event.batch = None

    def _event(self, op: QueuedOp) -> Event:
        context, place = op.context, op.context.place
        name = self._name_of_data(op) if op.data is not None else op.name
        outputs = [
            Output(one.id, str(one.device), one.measurement.health if one.measurement else None) for one in op.outputs
        ]
        event = Event(name, place.site, op.time, op.time, [value.id for value in op.inputs], outputs)
        event.moment, event.taped, event.forward_tensor_id = context.moment, context.taped, context.forward_id
        event.layer, event.units, event.has_few_probes = place.layer, op.units, context.has_few_probes
        if name == op_kinds.BATCH:  # Its line is the one that hands it over, and not that of the layer that takes it.
            event.batch = op.data
        else:
            event.layer_line = place.keras_line
        bad = [value for value in op.outputs if not value.is_finite]
        if bad or (name == op_kinds.WRITE and not op.inputs[-1].is_finite):
            self.bad_values += bad
            spoiling = [value.is_filler for value in op.inputs if not value.is_finite]
            is_filler = all(spoiling) and (bool(spoiling) or name == op_kinds.ASSEMBLED) and place.model is None
            for value in bad:
                value.is_filler = is_filler and not value.is_taped
            event.arguments = list(map(_health_of, op.inputs))
        if variables.unannounced:
            event.variable_names, variables.unannounced = variables.unannounced, {}
        return event

    def _name_of_data(self, op: QueuedOp) -> str:
        """A mask, a fill value or a bound holds one finite number at most. Data holds many."""
        measurement = op.outputs[0].measurement
        if measurement is None or measurement.is_finite or op.inputs:
            return op.name
        measurement.count(op.data)
        is_mask = not flags_of(measurement.health) & NAN and measurement.health.min == measurement.health.max
        return op_kinds.CONSTANT if is_mask else op.name


def _health_of(value: Value) -> Health:
    if value.measurement is not None:
        return value.measurement.health
    if value.number is None:
        return _NO_FLOATS
    return health_from_extremes(
        "float64", (), 1, value.number, math.nan if value.number != value.number else value.number
    )
