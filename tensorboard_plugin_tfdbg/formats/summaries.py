"""A tensor's health as TensorFlow's recorder would have written it."""

from __future__ import annotations

import functools
import struct
from collections.abc import Sequence

import msgspec

from .health import SHAPE_SLOTS, Health
from .protos import Mode, Tensor
from .tensors import FLOAT64, dtype_code

NO_DEVICE = -1
_FLOAT32 = 1


def revealed(health: Health | None, mode: Mode) -> Health | None:
    """As much as a mode is meant to keep."""
    if health is None or mode == Mode.NO_TENSOR:
        return None
    if mode == Mode.SHAPE:
        return Health(dtype=health.dtype, rank=health.rank, shape=health.shape, size=health.size)
    if mode == Mode.CURT_HEALTH:
        return Health(finite=health.finite)
    return msgspec.structs.replace(health, min=None, max=None) if mode == Mode.CONCISE_HEALTH else health


def mode_for_trace(health: Health | None, mode: Mode, has_tensor: bool) -> Mode:
    """The nearest mode that can be filled in truthfully."""
    if mode in (Mode.NO_TENSOR, Mode.SHAPE, Mode.CURT_HEALTH) or (mode == Mode.FULL_TENSOR and has_tensor):
        return mode
    assert health is not None
    if None in (health.nan, health.neg_inf, health.pos_inf):
        return Mode.CURT_HEALTH
    if mode == Mode.CONCISE_HEALTH:
        return mode
    return Mode.CURT_HEALTH if None in (health.negative, health.zero, health.positive) else Mode.FULL_HEALTH


def mode_for_execution(healths: Sequence[Health | None], mode: Mode) -> Mode:
    """Likewise, for all its results. The side file has the extremes and the kinds of value that it then lacks."""
    real = (one for one in healths if one is not None and "complex" not in (one.dtype or ""))
    is_counted = mode == Mode.FULL_HEALTH and all(mode_for_trace(one, mode, False) == mode for one in real)
    return mode if mode != Mode.FULL_HEALTH or is_counted else Mode.CURT_HEALTH


def summary_proto(health: Health | None, mode: Mode, tensor_id: int) -> bytes:
    if mode == Mode.NO_TENSOR:
        return Tensor(dtype=_FLOAT32, tensor_shape={"dim": [{"size": 0}]}).SerializeToString()  # type: ignore[no-any-return]
    if health is None:
        return b""
    form = [dtype_code(health.dtype), health.rank, health.size]
    bad = [health.neg_inf, health.pos_inf, health.nan]
    numbers: list[int | None]
    if mode == Mode.CURT_HEALTH:
        numbers = [health.finite is False]
    elif mode == Mode.CONCISE_HEALTH:
        numbers = [health.size, *bad]
    elif mode == Mode.SHAPE:
        numbers = [*form, *(*(health.shape or ())[-SHAPE_SLOTS:], *[0] * SHAPE_SLOTS)[:SHAPE_SLOTS]]
    else:
        numbers = [NO_DEVICE, *form, *bad, health.negative, health.zero, health.positive]
    content = struct.pack(f"<{len(numbers) + 1}d", tensor_id, *(number or 0 for number in numbers))
    return _head(len(numbers) + 1) + content


@functools.cache
def _head(length: int) -> bytes:
    """All of a float64 vector's message but its elements, which come last."""
    message = Tensor(dtype=FLOAT64, tensor_shape={"dim": [{"size": length}]}, tensor_content=bytes(8 * length))
    return message.SerializeToString()[: -8 * length]  # type: ignore[no-any-return]
