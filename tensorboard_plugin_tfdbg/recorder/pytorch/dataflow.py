"""Turns reads and writes of memory into values, with an op of the recorder's own for whatever no op of ATen's did."""

from __future__ import annotations

import dataclasses
from typing import Any

from ...dialects.pytorch import op_kinds
from ...formats.health import NAN, flags_of
from . import internals, variables
from .event_queue import Context, EventQueue
from .internals import torch
from .measuring import FLOATS, Measurement
from .steps import StepClock
from .storages import (
    Contents,
    Value,
    Variable,
    contents_of,
    distinct_elements,
    fills_its_storage,
    set_contents,
    span_of,
)

_MOST_PARTS = 1024


class Dataflow:
    def __init__(self, queue: EventQueue, clock: StepClock) -> None:
        self._queue, self._clock = queue, clock
        self.taped_variables: dict[Variable, None] = {}  # Since the last backward pass.
        self.has_updated = False  # A weight, in this step.

    def measured(self, tensor: Any, measurement: Measurement | None = None) -> Value:
        """A new value. It is measured unless it holds no floats, or that has been done."""
        if measurement is None and tensor.dtype in FLOATS:
            measurement = self._queue.measure(tensor)
        return Value(measurement, distinct_elements(tensor), tensor.device)

    def read(self, tensor: Any, contents: Contents | None, context: Context) -> Value:
        """What an op that depends on a variable finds in a tensor."""
        if contents is None or not contents.is_derived:
            return self._data(tensor, contents, context)
        if contents.parts or contents.collective or not (contents.whole or contents.variables):
            return self._assembled(tensor, contents, context)
        value = self.read_variable(_variable_at(tensor, contents), context) if contents.variables else contents.whole
        assert value is not None
        if value.measurement is None:
            return value
        if value.size != tensor.numel() and value.size != distinct_elements(tensor):
            value = self._derived(op_kinds.PART, context, [value], self.measured(tensor))
        if value.is_taped and not tensor.requires_grad and context.taped and not context.forward_id:
            place = context.place._replace(site=contents.detached_at) if contents.detached_at else context.place
            detached = self.measured(tensor, value.measurement)
            value = self._derived(op_kinds.DETACH, dataclasses.replace(context, place=place), [value], detached)
            value.is_taped = False
        return value

    def read_variable(self, variable: Variable, context: Context) -> Value:
        """It is told once in each step, and measured only if it has changed unseen."""
        tensor, last = variable.tensor(), variable.value
        if tensor is None:
            return last or Value()
        if context.taped and tensor.requires_grad:
            self.taped_variables[variable] = None
        key, version = (self._clock.stamp, context.taped or bool(context.forward_id)), internals.version_of(tensor)
        is_current = last is not None and variable.version in (version, -1)
        if last is None or not is_current or variable.read_in not in (key, (key[0], True)):
            variable.value = last = self.measured(tensor, last.measurement if last and is_current else None)
            variable.version, variable.read_in = version, key
            place = context.place
            if variable.layer and place.layer[0] != variable.layer:
                context = dataclasses.replace(context, place=place._replace(layer=(variable.layer, place.layer[1])))
            source, variable.made_from = variable.made_from, None
            if source is not None and _has_nan(source) and _has_nan(last):  # An Inf may be a mask.
                self._queue.add(op_kinds.WRITE, context, [variable.handle, source], [])
            self._queue.add(op_kinds.READ, context, [variable.handle], [last])
        return last

    def write(self, tensor: Any, contents: Contents | None, value: Value, context: Context) -> None:
        """An op has put the value in a tensor that was there before."""
        if contents is not None and contents.variables:
            self.write_variable(_variable_at(tensor, contents), value, context)
        elif fills_its_storage(tensor):
            set_contents(tensor, Contents(value, is_derived=True))
        else:
            self.add_part(tensor, contents, value, (tensor.storage_offset(), tensor.shape, tensor.stride()))

    def add_part(self, tensor: Any, contents: Contents | None, value: Value, key: object) -> None:
        """A later one with the same key replaces it."""
        if contents is None:
            set_contents(tensor, contents := Contents())
        if not (contents.is_derived or contents.is_bad_data):
            contents.whole = None
        contents.is_derived, contents.collective = True, None
        contents.parts[key] = span_of(tensor), value
        if len(contents.parts) > _MOST_PARTS:
            del contents.parts[next((key for key, (_, one) in contents.parts.items() if one.is_finite), key)]

    def write_variable(self, variable: Variable, value: Value, context: Context) -> None:
        tensor = variable.tensor()
        self._queue.add(op_kinds.WRITE, context, [variable.handle, value], [])
        # The version rises only once the op has returned.
        is_whole = tensor is not None and value.size == tensor.numel()
        variable.value, variable.version, variable.read_in = value if is_whole else None, -1, None
        is_weight = tensor is not None and tensor.requires_grad
        self.has_updated |= is_weight
        if (is_weight and (value.is_gradient or not variable.is_optimized)) or context.place.site.in_optimizer:
            self._clock.end_step()

    def _derived(self, name: str, context: Context, inputs: list[Value], value: Value) -> Value:
        value.is_gradient, value.is_taped = any(one.is_gradient for one in inputs), any(one.is_taped for one in inputs)
        self._queue.add(name, context, inputs, [value])
        return value

    def _assembled(self, tensor: Any, contents: Contents, context: Context) -> Value:
        """Only what is read is measured, so the rest of the memory may be unset."""
        start, end = span_of(tensor)
        inputs = [value for (low, high), value in contents.parts.values() if low < end and start < high]
        inputs += filter(None, [contents.whole])
        value = self._derived(contents.collective or op_kinds.ASSEMBLED, context, inputs, self.measured(tensor))
        if fills_its_storage(tensor):
            set_contents(tensor, Contents(value, is_derived=True))
        return value

    def _data(self, tensor: Any, contents: Contents | None, context: Context) -> Value:
        """NaN that an op made in this stretch is followed as any other. What was made earlier comes as a batch."""
        stamp, known = self._clock.stamp, contents.whole if contents else None
        if known is not None and known.stamp == stamp and known.size == distinct_elements(tensor):
            return known
        value = self.measured(tensor)
        value.stamp, is_whole = stamp, fills_its_storage(tensor)
        if contents is not None and contents.is_bad_data and known is not None:
            self._queue.add(op_kinds.BATCH, context, [known], [value]).data = tensor
            return value
        if not tensor.is_leaf:  # A kernel that is none of ATen's has filled it.
            self._queue.add(op_kinds.UNSEEN, context, [], [value])
            set_contents(tensor, Contents(value, is_derived=True) if is_whole else None)
            return value
        if tensor.dtype is not torch.bool and not (context.forward_id and value.is_finite):
            is_batch = tensor.dim() > 0 and not context.forward_id
            self._queue.add(op_kinds.BATCH if is_batch else op_kinds.CONSTANT, context, [], [value]).data = tensor
        if is_whole:
            set_contents(tensor, Contents(value))
        return value


def find_contents(tensor: Any) -> Contents | None:
    """A parameter becomes a variable when an op first takes it."""
    contents = contents_of(tensor)
    if (contents is None or not contents.variables) and (type(tensor) is not torch.Tensor or tensor.requires_grad):
        is_variable = isinstance(tensor, torch.nn.Parameter) or variables.is_known(tensor)
        if is_variable and variables.variable_of(tensor):
            return contents_of(tensor)
    return contents


def _has_nan(value: Value) -> bool:
    return value.is_finite is False and value.measurement is not None and bool(flags_of(value.measurement.health) & NAN)


def _variable_at(tensor: Any, contents: Contents) -> Variable:
    """Several may lie in one flat buffer."""
    if len(contents.variables) == 1:
        return contents.variables[0]
    start = tensor.storage_offset()
    return next((one for one in contents.variables if one.span[0] <= start < one.span[1]), contents.variables[0])
