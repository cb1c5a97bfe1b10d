"""What a recording says about the elements of one tensor."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec
import numpy as np
import numpy.typing as npt

from .messages import Mode
from .tensors import dtype_name

# One byte per value in the index. A byte of 0 means that nothing is known.
NAN = 1
NEG_INF = 2
POS_INF = 4
NAN_OR_INF = 8  # CURT_HEALTH does not say which.
CHECKED = 16
INF = NEG_INF | POS_INF
BAD = NAN | INF | NAN_OR_INF

SUMMARY_LENGTH = {Mode.CURT_HEALTH: 2, Mode.CONCISE_HEALTH: 5, Mode.FULL_HEALTH: 11, Mode.SHAPE: 10}
_FIRST_COUNT = {Mode.CONCISE_HEALTH: 2, Mode.FULL_HEALTH: 5}  # Of -Inf, +Inf and NaN, in that order.
_SHAPE_SLOTS = 6
_MAX_RANK = 254  # TensorFlow's own limit.


class Health(msgspec.Struct, frozen=True, kw_only=True):
    """Counts of a tensor's elements. A field that the recording mode does not keep is null."""

    finite: bool | None = None
    dtype: str | None = None
    rank: int | None = None
    shape: tuple[int | None, ...] | None = None
    size: int | None = None
    nan: int | None = None
    neg_inf: int | None = None
    pos_inf: int | None = None
    negative: int | None = None
    zero: int | None = None
    positive: int | None = None


def flags_of(health: Health | None) -> int:
    if health is None or health.finite is None:
        return 0
    if health.finite:
        return CHECKED
    kinds = NAN * bool(health.nan) | NEG_INF * bool(health.neg_inf) | POS_INF * bool(health.pos_inf)
    return CHECKED | (kinds or NAN_OR_INF)


def summary_flags(mode: int, summaries: npt.NDArray[np.float64]) -> npt.NDArray[np.uint8]:
    """`flags_of(summary_health(...))` for many summaries, one per row."""
    if mode == Mode.SHAPE:
        return np.zeros(len(summaries), np.uint8)
    flags = np.full(len(summaries), CHECKED, np.uint8)
    if mode == Mode.CURT_HEALTH:
        kinds, first = [NAN_OR_INF], 1
    else:
        kinds, first = [NEG_INF, POS_INF, NAN], _FIRST_COUNT[Mode(mode)]
    for column, kind in enumerate(kinds, first):
        flags |= (summaries[:, column] >= 1).view(np.uint8) * np.uint8(kind)
    return flags


def summary_health(mode: int, summary: Sequence[float]) -> Health | None:
    """Reads the vector of `DebugNumericSummaryV2`. None if it is not one."""
    if len(summary) != SUMMARY_LENGTH.get(mode):  # type: ignore[call-overload]
        return None
    numbers = [int(min(number, 2.0**63)) if number >= 1 else 0 for number in summary]
    if mode == Mode.CURT_HEALTH:
        return Health(finite=not numbers[1])
    if mode == Mode.SHAPE:
        _, dtype, rank, size, *dims = numbers
        rank = min(rank, _MAX_RANK)
        shape = (None,) * (rank - _SHAPE_SLOTS) + tuple(dims[:rank])
        return Health(dtype=dtype_name(dtype), rank=rank, shape=shape, size=size)
    if mode == Mode.CONCISE_HEALTH:
        _, size, neg_inf, pos_inf, nan = numbers
        return Health(finite=not (nan or neg_inf or pos_inf), size=size, nan=nan, neg_inf=neg_inf, pos_inf=pos_inf)
    _, _, dtype, rank, size, neg_inf, pos_inf, nan, negative, zero, positive = numbers
    return Health(
        finite=not (nan or neg_inf or pos_inf),
        dtype=dtype_name(dtype),
        rank=rank,
        size=size,
        nan=nan,
        neg_inf=neg_inf,
        pos_inf=pos_inf,
        negative=negative,
        zero=zero,
        positive=positive,
    )
