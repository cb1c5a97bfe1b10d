"""The tensors whose history of magnitudes is kept: their ops, their lines and their names."""

from __future__ import annotations

import numpy as np

from ...dialects.kinds import OpKind, Role
from ...dialects.ops import Op
from ...formats.side_file import Watched
from ...store.index.stacks import Stack
from ...store.model.refs import OpRef, TraceRef
from ...structure.gradients import forward_op
from ...structure.navigator import Navigator
from .names import input_name, place_of, variable_name, variable_read_by


def magnitude(bits: float) -> float:
    return float(f"{2.0 ** min(bits, 1023.999):.4g}")


def op_of(navigator: Navigator, tensor: Watched) -> Op | None:
    return navigator.recording.graphs.op(tensor.graph_id, tensor.name)


def op_type_of(navigator: Navigator, tensor: Watched) -> str | None:
    op = op_of(navigator, tensor)
    return op.type if op else None if tensor.graph_id else tensor.name


def kind_of(navigator: Navigator, tensor: Watched) -> OpKind:
    return navigator.recording.dialect.op_kind(op_type_of(navigator, tensor) or "")


def stack_of(navigator: Navigator, tensor: Watched) -> Stack:
    op, stacks = op_of(navigator, tensor), navigator.recording.stacks
    return stacks[op.stack] if op else stacks.resolve(tensor.code_location)


def shown_stack(navigator: Navigator, tensor: Watched) -> Stack:
    """For a gradient, that of its forward op."""
    forward = _forward(navigator, tensor)
    return navigator.recording.stacks[forward.stack] if forward else stack_of(navigator, tensor)


def _forward(navigator: Navigator, tensor: Watched) -> Op | None:
    op = op_of(navigator, tensor)
    return forward_op(navigator, op) if op and navigator.wiring.is_backward(op) else None


def named(navigator: Navigator, tensor: Watched) -> str:
    op, place, recording = op_of(navigator, tensor), place_of(shown_stack(navigator, tensor)), navigator.recording
    traced = np.isin(recording.traces.site, recording.sites_by_tensor.get((op, 0), []) if op else [])
    near = TraceRef(int(traced.argmax()) if len(traced) else 0)
    if op is not None and op.kind.role is Role.READ and traced.any() and navigator.call(near) is not None:
        read = OpRef(op.number, near)
        return f"the variable {variable_name(navigator, variable_read_by(navigator, read) or op, read)}"
    op_type, spoken = op_type_of(navigator, tensor) or tensor.name, recording.dialect.spoken
    if forward := _forward(navigator, tensor):
        subject = f"the gradient of {spoken(forward.type)}"
    elif op is not None and op.kind.role is Role.PLACEHOLDER and (name := input_name(navigator, op)):
        subject = f"the feed for {name}" if op.graph.is_session_graph else f"the argument {name}"
    elif kind_of(navigator, tensor).role is Role.READ:
        module = navigator.module_in(stack_of(navigator, tensor))
        subject = f'a variable of module "{module}"' if module else "the variable that is read"
    else:
        subject = f"the result of {op_type}" if spoken(op_type) == op_type else spoken(op_type)
    return f"{subject} at {place}" if place else subject
