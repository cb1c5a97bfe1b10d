"""Describes a tensor as one run has it: its name, its line and its values."""

from __future__ import annotations

import math
from typing import Any

from ..diagnosis.explain.names import input_name, location_fields
from ..dialects.kinds import Role
from ..formats.health import Health
from ..store.index.sources import Frame
from ..store.model.refs import ExecutionRef, Ref
from ..structure.gradients import forward_of
from .computations import Tensor
from .matching import shown_frame
from .results import Side
from .tracks import Row, Track


def side_of(track: Track, tensor: Tensor, row: Row, scale: float, ref: Ref | None) -> Side:
    low, high = (math.nan, math.nan) if row.extremes is None else row.extremes[:, tensor.number]
    numbers = (row.peaks[tensor.number], low, high)
    peak, low, high = (float(f"{one / scale:.7g}") + 0.0 if math.isfinite(one) else None for one in numbers)
    return Side(
        op_type=tensor.type,
        op_name=tensor.op.name if tensor.op else None,
        graph_id=tensor.op.graph.id if tensor.op else "",
        slot=tensor.slot,
        **place_fields(track, tensor),
        variable=tensor.variable_name,
        dtype=tensor.dtype or None,
        magnitude=peak,
        min=low,
        max=high,
        finite=not row.is_bad[tensor.number],
        ref=str(ref or ""),
    )


def place_fields(track: Track, tensor: Tensor) -> dict[str, Any]:
    _, frame = shown_op(track, tensor)
    code = track.navigator.recording.sources.code(frame)
    return {**location_fields(frame), "code": code, "layer": _layer_of(track, tensor)}


def shown_op(track: Track, tensor: Tensor) -> tuple[str, Frame | None]:
    """Its type and its line. For a gradient, those of its forward op."""
    navigator = track.navigator
    if tensor.execution is not None and (forward := forward_of(navigator, ExecutionRef(tensor.execution))):
        return navigator.op_type(forward) or tensor.type, navigator.stack(forward).user_frame
    return tensor.forward.type if tensor.forward else tensor.type, shown_frame(track, tensor)


def subject_of(track: Track, tensor: Tensor) -> str:
    """As it would be named in a sentence."""
    if tensor.variable_name and tensor.kind.role is not Role.READ:
        return f"the updated variable {tensor.variable_name}"
    if tensor.variable_name and not tensor.kind.takes_ids:
        return f"the variable {tensor.variable_name}"
    if tensor.is_rate:
        return "a term of the learning rate" if tensor.stack.in_rate_schedule else "the learning rate"
    if tensor.is_input:
        name = input_name(track.navigator, tensor.op) if tensor.op and tensor.kind.role is Role.PLACEHOLDER else None
        return f'the input "{name}"' if name else "the batch"
    within = f" in {layer}" if (layer := _layer_of(track, tensor)) else ""
    if tensor.kind.role is Role.CONSTANT:
        return f"a constant{within}"
    return f"the {'gradient' if tensor.phase == 'backward' else 'result'} of {shown_op(track, tensor)[0]}{within}"


def pooled_subject_of(track: Track, tensor: Tensor) -> str:
    """Of a tensor that stands for all that its line makes with that op."""
    count = track.pooled.get(tensor, 1)
    if tensor.variable_name:
        return f"the largest of {count} {'variables' if tensor.kind.role is Role.READ else 'updated variables'}"
    things = "gradients" if tensor.phase == "backward" else "results"
    return f"the largest of {count} {things} of {shown_op(track, tensor)[0]}"


def spell_values(
    sides: tuple[Side, Side], healths: tuple[Health | None, Health | None], *, is_scalar: bool
) -> list[str]:
    """With enough digits to tell them apart, and with dtypes and shapes if those differ."""
    for digits in range(3, 8):
        texts = [_spell(side, health, digits, is_scalar) for side, health in zip(sides, healths, strict=True)]
        if texts[0] != texts[1]:
            break
    dtypes = [side.dtype for side in sides]
    shapes = [f"shape {list(one.shape)}" if one and one.shape is not None else None for one in healths]
    differing = [both for both in (dtypes, shapes) if all(both) and both[0] != both[1]]
    details = [", ".join(both[side] or "" for both in differing) for side in (0, 1)]
    return [f"{text} ({detail})" if detail else text for text, detail in zip(texts, details, strict=True)]


def has_nan(health: Health | None) -> bool:
    return bool(health and (health.nan or "nan" in health.holds))


def _spell(side: Side, health: Health | None, digits: int, is_scalar: bool) -> str:
    if not side.finite:
        has_inf = bool(health and (health.neg_inf or health.pos_inf or health.holds))
        return "NaN" if has_nan(health) else "Inf" if has_inf else "not finite"
    if side.min is not None and side.max is not None:
        low, high = f"{side.min:.{digits}g}", f"{side.max:.{digits}g}"
        return low if low == high else f"from {low} to {high}"
    if side.magnitude is None:
        return "finite"
    return f"{'' if is_scalar or not side.magnitude else 'up to '}{side.magnitude:.{digits}g}"


def _layer_of(track: Track, tensor: Tensor) -> str | None:
    op = tensor.forward or tensor.op
    scopes = track.navigator.wiring.layer_scopes(op) if op and tensor.phase in ("forward", "backward") else []
    return next((scope for scope in reversed(scopes) if op and not scope.endswith(op.type)), None)
