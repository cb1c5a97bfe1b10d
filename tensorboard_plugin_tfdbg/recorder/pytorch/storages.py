"""What each piece of memory holds. Views and writes in place share memory, and a recording needs values that never
change, so a value belongs to a storage and not to a tensor."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..core.call_sites import CallSite
from .measuring import Measurement

_ATTRIBUTE = "_tfdbg_contents"
_ids = itertools.count(1)
Span = tuple[int, int]  # In elements: the first that a view reaches, and the one after its last.


class Value:
    """One state of a tensor. A tensor that holds no floats, and a Python number, have no measurement."""

    __slots__ = (
        "device",
        "id",
        "is_filler",
        "is_gradient",
        "is_taped",
        "is_used",
        "measurement",
        "number",
        "size",
        "stamp",
    )

    def __init__(self, measurement: Measurement | None = None, size: int = 1, device: Any = "cpu") -> None:
        self.id, self.measurement, self.size, self.device = next(_ids), measurement, size, device
        self.is_gradient = False  # Or it was computed from one.
        self.is_taped = self.is_used = False
        self.is_filler = False  # Its NaN or Inf only marks places that have yet to be written, as in a table of losses.
        self.number: float | None = None
        self.stamp: object = None  # For data: which stretch of the program made or first took it.

    @property
    def is_finite(self) -> bool | None:
        """None while that is not known."""
        if self.measurement is not None:
            return self.measurement.is_finite
        return self.number is None or self.number - self.number == 0


@dataclass(eq=False, slots=True)
class Variable:
    """A parameter or a buffer."""

    tensor: Callable[[], Any]  # A weak reference.
    span: Span
    handle: Value = field(default_factory=Value)
    name: str | None = None
    layer: str | None = None
    is_optimized: bool = False
    made_from: Value | None = None  # Bad data whose memory it has taken over, until that has been told.
    value: Value | None = None  # As it was last read or written,
    version: int = -1  # at this version of its tensor,
    read_in: object = None  # and in this step, if it was read.


@dataclass(eq=False, slots=True)
class Contents:
    whole: Value | None = None
    parts: dict[object, tuple[Span, Value]] = field(default_factory=dict)  # Written since, or received.
    variables: list[Variable] = field(default_factory=list)
    is_derived: bool = False  # From a variable. Anything else is data, or a constant.
    is_unset: bool = False
    is_bad_data: bool = False  # A recorded op has put NaN or Inf there.
    collective: str | None = None  # The op by which other workers are adding to it.
    detached_at: CallSite | None = None


def contents_of(tensor: Any) -> Contents | None:
    return getattr(tensor.untyped_storage(), _ATTRIBUTE, None)


def set_contents(tensor: Any, contents: Contents | None) -> None:
    """The storage's Python object lives as long as its memory does."""
    setattr(tensor.untyped_storage(), _ATTRIBUTE, contents)


def span_of(tensor: Any) -> Span:
    start = tensor.storage_offset()
    if tensor.is_contiguous():
        return start, start + tensor.numel()
    return start, start + 1 + sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))


def distinct_elements(tensor: Any) -> int:
    """Without the repeats of a broadcast."""
    if tensor.is_contiguous():
        return tensor.numel()  # type: ignore[no-any-return]
    count = 1
    for size, step in zip(tensor.shape, tensor.stride(), strict=True):
        count *= size if step else min(size, 1)
    return count


def fills_its_storage(tensor: Any) -> bool:
    return bool(distinct_elements(tensor) * tensor.element_size() == tensor.untyped_storage().nbytes())
