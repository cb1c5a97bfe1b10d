"""Describes an eager op or a call, from tensors that are at hand."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from typing import Any

from ...dialects.kinds import Role
from ...dialects.tensorflow import op_kinds
from ...dialects.tensorflow.dialect import TENSORFLOW
from ...formats.health import Health, magnitude_of
from ...formats.tensors import SMALLEST_NORMAL_FLOAT16
from ...writing.descriptions import Output
from ..core.call_sites import running_frames
from ..core.events import Event
from ..core.training.faults import contained
from ..core.training.units import sample_slices, summary_of
from ..keras.layer_lines import layer_line, layer_name
from . import internals, provenance
from .call_sites import current_site
from .instrument.measuring import measure, part_of
from .instrument.scratch_outputs import makes_scratch, takes_scratch


def eager_event(op_type: str, inputs: Sequence[Any], attrs: Any, outputs: Sequence[Any], with_values: bool) -> Event:
    meaningful = [
        one if with_values and not makes_scratch(op_type, slot, one) else None for slot, one in enumerate(outputs)
    ]
    event = measured_event(op_type, inputs, attrs, outputs, measure(meaningful)[0])
    if with_values and (event.is_bad or op_kinds.variables_written(op_type)):
        taken = [None if takes_scratch(op_type, place) else one for place, one in enumerate(inputs)]
        event.arguments = measure(taken)[0]
        if not event.is_bad:
            event.arguments = ()
        elif event.site.in_gradient:
            event.forward_tensor_id = provenance.forward_tensor_id()
        else:
            event.layer_line = layer_line(running_frames(sys._getframe(1)))
    return event


@contained
def add_training_facts(event: Event) -> None:
    """To the event of an op that has just run."""
    op_type, health = event.op_type or "", event.outputs[0].health if event.outputs else None
    if health is None:
        return
    if event.site.in_gradient:
        if health.finite and magnitude_of(health) < SMALLEST_NORMAL_FLOAT16:  # A gradient may end here.
            event.forward_tensor_id = provenance.forward_tensor_id()
        return
    kind = op_kinds.kind_of(op_type)
    is_followed = event.taped and (kind.activation or kind.is_linear_map or kind.role is Role.READ)
    if not is_followed and health.finite is not False:
        return
    if event.site.in_layer:
        frames = running_frames(sys._getframe(1))
        event.layer = layer_name(frames), layer_line(frames)
    activation = TENSORFLOW.activation(op_type, event.site.frames)
    if (
        event.taped
        and activation
        and "complex" not in (health.dtype or "")
        and (slices := sample_slices(health.shape, activation))
    ):
        event.units = summary_of(part_of(event.tensors[0], slices), activation)


def measured_event(
    op_type: str, inputs: Sequence[Any], attrs: Any, outputs: Sequence[Any], healths: Sequence[Health | None]
) -> Event:
    pairs = zip(outputs, healths, strict=True)
    described = [Output(internals.tensor_id(tensor), tensor.device, health) for tensor, health in pairs]
    now = time.time()
    event = Event(op_type, current_site(), now, now, list(map(internals.tensor_id, inputs)), described)
    event.tensors, event.input_tensors, event.taped = outputs, inputs, internals.is_taping()
    if op_type == "VarHandleOp" and (name := provenance.name_of_new_variable(attrs)):
        event.variable_names = {described[0].tensor_id: name}
    if event.taped:
        provenance.note_taped(attrs, outputs)
    return event
