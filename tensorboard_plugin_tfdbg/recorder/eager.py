"""Describes an eager op or a call, from tensors that are at hand."""

from __future__ import annotations

import sys
import time
from collections.abc import Container, Sequence
from typing import Any

from ..diagnosis import op_kinds
from ..formats.health import Health, health_of_array
from . import internals, provenance
from .call_sites import current_site, running_frames
from .events import Event, Output
from .instrument.scratch import makes_scratch, takes_scratch
from .instrument.selection import FLOATS

_FLOAT_NAMES = {dtype.as_datatype_enum: dtype.name for dtype in FLOATS}


def eager_event(
    op_type: str,
    inputs: Sequence[Any],
    attrs: Any,
    outputs: Sequence[Any],
    with_values: bool,
    scratch: Container[int] = (),
) -> Event:
    """`scratch` are the slots of a call whose values mean nothing."""
    described = []
    for slot, tensor in enumerate(outputs):
        is_skipped = not with_values or slot in scratch or makes_scratch(op_type, slot, tensor)
        health = None if is_skipped else health_of_tensor(tensor)
        described.append(Output(internals.tensor_id(tensor), tensor.device, health))
    now = time.time()
    event = Event(op_type, current_site(), now, now, list(map(internals.tensor_id, inputs)), described)
    event.tensors, event.input_tensors, event.taped = outputs, inputs, internals.is_taping()
    if op_type == "VarHandleOp" and (name := provenance.name_of_new_variable(attrs)):
        event.variable_names = {described[0].tensor_id: name}
    if event.taped:
        provenance.note_taped(attrs, outputs)
    is_op = internals.op_definition(op_type) is not None
    if with_values and is_op and (event.is_bad or op_kinds.variables_written(op_type)):
        event.arguments = [
            None if takes_scratch(op_type, position) else health_of_tensor(tensor)
            for position, tensor in enumerate(inputs)
        ]
        if not event.is_bad:
            event.arguments = ()
        elif event.site.in_gradient:
            event.forward_tensor_id = provenance.forward_tensor_id()
        else:
            event.layer_line = provenance.layer_line(running_frames(sys._getframe(1)))
    return event


def health_of_tensor(tensor: Any) -> Health | None:
    name = _FLOAT_NAMES.get(tensor.dtype.as_datatype_enum)
    return None if name is None else health_of_array(internals.array_of(tensor), name)
