"""What a recording says about the elements of one tensor."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import numpy as np
import numpy.typing as npt

from .protos import Message, Mode
from .tensors import dtype_name, shape_of, stored_elements

# One byte per value in the index. A byte of 0 means that nothing is known.
NAN = 1
NEG_INF = 2
POS_INF = 4
NAN_OR_INF = 8  # CURT_HEALTH does not say which.
CHECKED = 16
HIDES_INF = 32  # Only the minimum and the maximum were taken, and a NaN hides whatever else there is.
INF = NEG_INF | POS_INF
BAD = NAN | INF | NAN_OR_INF

SUMMARY_LENGTH: dict[int, int] = {Mode.CURT_HEALTH: 2, Mode.CONCISE_HEALTH: 5, Mode.FULL_HEALTH: 11, Mode.SHAPE: 10}
_LONGEST_SUMMARY = max(SUMMARY_LENGTH.values())
_FIRST_COUNT: dict[int, int] = {Mode.CONCISE_HEALTH: 2, Mode.FULL_HEALTH: 5}  # Of -Inf, +Inf and NaN, in that order.
SHAPE_SLOTS = 6
MAX_RANK = 254  # TensorFlow's own limit.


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
    min: float | None = None  # Of the finite elements.
    max: float | None = None
    # What it is known to hold, where nothing was counted.
    holds: tuple[Literal["nan", "neg_inf", "pos_inf"], ...] = ()

    @property
    def bad_count(self) -> int:
        """Of NaN and Inf elements. It is 0 where they were not counted."""
        return sum(filter(None, (self.nan, self.neg_inf, self.pos_inf)))

    @property
    def has_zero(self) -> bool:
        return bool(self.zero) or 0 in (self.min, self.max)


_KINDS: dict[Literal["nan", "neg_inf", "pos_inf"], int] = {"nan": NAN, "neg_inf": NEG_INF, "pos_inf": POS_INF}


def flags_of(health: Health | None) -> int:
    if health is None or health.finite is None:
        return 0
    if health.finite:
        return CHECKED
    kinds = NAN * bool(health.nan) | NEG_INF * bool(health.neg_inf) | POS_INF * bool(health.pos_inf)
    kinds |= sum(_KINDS[kind] for kind in health.holds) | HIDES_INF * ("nan" in health.holds)
    return CHECKED | (kinds or NAN_OR_INF)


def magnitude_of(health: Health | None) -> float:
    """The largest finite one, or 0 if it is not known."""
    return max(-(health.min or 0), health.max or 0) if health else 0


def health_from_range(
    dtype: str | None,
    shape: tuple[int | None, ...] | None,
    size: int | None,
    flags: int,
    low: float | None,
    high: float | None,
) -> Health:
    """All that follows from a tensor's extremes, of which `low` and `high` are the finite ones."""
    counts: dict[str, Any] = {}
    if flags & CHECKED and not flags & (NAN | NAN_OR_INF):
        counts = {kind: 0 for kind, flag in _KINDS.items() if not flags & flag}
    if flags & CHECKED and size in (0, 1):
        counts = {kind: size * bool(flags & flag) for kind, flag in _KINDS.items()}
    if "complex" not in (dtype or ""):
        if low is not None and high is not None:
            signs = {"negative": low < 0, "zero": low <= 0 <= high, "positive": high > 0}
            all_alike = sum(signs.values()) == 1
            counts.update({sign: size if seen else 0 for sign, seen in signs.items() if all_alike or not seen})
        elif flags & CHECKED and size in (0, 1):
            counts.update(negative=0, zero=0, positive=0)
    return Health(
        finite=not flags & BAD if flags & CHECKED else None,
        dtype=dtype,
        rank=None if shape is None else len(shape),
        shape=shape,
        size=size,
        min=low,
        max=high,
        holds=tuple(kind for kind, flag in _KINDS.items() if flags & flag and kind not in counts),
        **counts,
    )


def health_from_extremes(
    dtype: str, shape: tuple[int | None, ...] | None, size: int, low: float, high: float
) -> Health:
    """From a minimum and a maximum that pass NaN on."""
    if size == 0 or low > high:
        return health_from_range(dtype, shape, 0, CHECKED, None, None)
    flags = NAN if low != low or high != high else NEG_INF * (low == -math.inf) | POS_INF * (high == math.inf)
    finite = [extreme if math.isfinite(extreme) else None for extreme in (low, high)]
    return health_from_range(dtype, shape, size, CHECKED | flags, *finite)


def health_of_array(array: npt.NDArray[Any], dtype: str) -> Health:
    """Of floats or complex numbers. Finite floats take four passes."""
    shape, size = array.shape, array.size
    if array.dtype.itemsize == 2:  # NumPy is slow at float16, and does not know bfloat16.
        array = array.astype(np.float32)
    if size and array.dtype.kind == "f":
        low, high = (array.item(),) * 2 if size == 1 else (float(array.min()), float(array.max()))
        if -math.inf < low <= high < math.inf:
            negative = size if high < 0 else int(np.count_nonzero(array < 0)) if low < 0 else 0
            positive = size if low > 0 else int(np.count_nonzero(array > 0)) if high > 0 else 0
            counts: dict[str, Any] = {"negative": negative, "zero": size - negative - positive, "positive": positive}
            counts.update(finite=True, nan=0, neg_inf=0, pos_inf=0, min=low, max=high)
            return Health(dtype=dtype, rank=len(shape), shape=shape, size=size, **counts)
    return _counted(array.reshape(-1), Health(dtype=dtype, rank=len(shape), shape=shape, size=size), 0)


def summary_flags(mode: int, summaries: npt.NDArray[np.float64]) -> npt.NDArray[np.uint8]:
    """`flags_of(summary_health(...))` for many summaries, one per row."""
    if mode == Mode.SHAPE:
        return np.zeros(len(summaries), np.uint8)
    flags = np.full(len(summaries), CHECKED, np.uint8)
    if mode == Mode.CURT_HEALTH:
        kinds, first = [NAN_OR_INF], 1
    else:
        kinds, first = [NEG_INF, POS_INF, NAN], _FIRST_COUNT[mode]
    for column, kind in enumerate(kinds, first):
        flags |= (summaries[:, column] >= 1).view(np.uint8) * np.uint8(kind)
    return flags


def summary_health(mode: int, summary: Sequence[float]) -> Health | None:
    """Reads the vector of `DebugNumericSummaryV2`. None if it is not one."""
    if len(summary) != SUMMARY_LENGTH.get(mode):
        return None
    numbers = [int(min(number, 2.0**63)) if number >= 1 else 0 for number in summary]
    if mode == Mode.CURT_HEALTH:
        return Health(finite=not numbers[1])
    if mode == Mode.SHAPE:
        _, dtype, rank, size, *dims = numbers
        rank = min(rank, MAX_RANK)
        shape = (None,) * (rank - SHAPE_SLOTS) + tuple(dims[:rank])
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


def summary_of(tensor: Message) -> list[float] | None:
    """The numbers of a summary vector. None for the empty entry of a tensor that has no summary."""
    shape = shape_of(tensor)
    if len(shape) != 1 or not 0 <= shape[0] <= _LONGEST_SUMMARY:
        return None
    elements = stored_elements(tensor)
    if elements is None or elements.dtype.kind != "f":
        return None
    numbers: list[float] = elements.tolist()
    return numbers + (numbers[-1:] or [0.0]) * (shape[0] - len(numbers))


def health_of(mode: int, tensor: Message) -> Health | None:
    """The health in one entry of an execution or a trace."""
    if mode == Mode.FULL_TENSOR:
        return _count_elements(tensor)
    summary = summary_of(tensor)
    return summary_health(mode, summary) if summary else None


def _count_elements(tensor: Message) -> Health | None:
    elements = stored_elements(tensor)
    if elements is None:
        return None
    shape = shape_of(tensor)
    size = math.prod(shape)
    described = Health(dtype=dtype_name(tensor.dtype), rank=len(shape), shape=shape, size=size)
    if elements.dtype.kind == "O":
        return described
    if size and not len(elements):
        elements = np.zeros(1, elements.dtype)
    return _counted(elements, described, size - len(elements))


def _counted(elements: npt.NDArray[Any], described: Health, unstored: int) -> Health:
    """The last element stands for `unstored` more."""

    def count(matches: npt.NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(matches)) + (unstored if unstored and matches[-1] else 0)

    is_finite, is_nan = np.isfinite(elements), np.isnan(elements)
    is_inf = ~(is_finite | is_nan)
    zero = count(elements == 0)
    if elements.dtype.kind == "c":  # Complex numbers have no sign.
        signs: dict[str, Any] = {"neg_inf": 0, "pos_inf": count(is_inf)}
    else:
        with np.errstate(invalid="ignore"):
            below, above = elements < 0, elements > 0
        signs = {
            "neg_inf": count(is_inf & below),
            "pos_inf": count(is_inf & above),
            "negative": count(is_finite & below),
            "positive": count(is_finite & above),
        }
    kept = elements[is_finite]
    if len(kept):
        parts = np.concatenate([kept.real, kept.imag]) if kept.dtype.kind == "c" else kept
        signs.update(min=float(parts.min()), max=float(parts.max()))
    # An integer or a bool cannot be NaN, which is no evidence that the run was checked.
    finite = bool(is_finite.all()) if elements.dtype.kind in "fc" else None
    return msgspec.structs.replace(described, finite=finite, nan=count(is_nan), zero=zero, **signs)
