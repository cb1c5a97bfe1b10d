"""Counts a tensor's elements by kind, on the tensor's own device and with no conditional.

The numbers are laid out as by `DebugNumericSummaryV2`, whichever ops take them.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from typing import Any

import msgspec

from ...formats.health import SUMMARY_LENGTH, Health
from ...formats.messages import Mode
from .. import internals
from ..internals import tf
from .nodes import Nodes
from .probes import flattened


class Counts(enum.Enum):
    BAD = Mode.CONCISE_HEALTH  # -Inf, +Inf and NaN.
    ALL = Mode.FULL_HEALTH  # Also negative, zero and positive. On a CPU that takes ten times as long.

    @property
    def length(self) -> int:
        return SUMMARY_LENGTH[self.value]

    @property
    def kinds(self) -> tuple[str, ...]:
        """Those with which the numbers end."""
        return ("neg_inf", "pos_inf", "nan", "negative", "zero", "positive")[: 3 if self is Counts.BAD else 6]


def add_counts(nodes: Nodes, tensor: str, dtype: Any, counts: Counts) -> str:
    """A float64 vector, of a real tensor."""
    if nodes.under_xla or internals.wants_determinism():  # XLA lacks the op, and then the GPU's kernel refuses.
        return _by_ordinary_ops(nodes, tensor, dtype, counts)
    wide = tf.float32 if dtype == tf.bfloat16 else dtype
    attrs = {"T": wide, "output_dtype": tf.float64, "tensor_debug_mode": int(counts.value)}
    return nodes.add("DebugNumericSummaryV2", nodes.cast(tensor, dtype, wide), **attrs)


def finite_extremes(nodes: Nodes, tensor: str, dtype: Any) -> list[str]:
    """They are finite even if no element is."""
    tensor = flattened(nodes, tensor, dtype)
    finite, largest, ends = nodes.add("IsFinite", tensor, T=dtype), float(dtype.max), []
    for reduction, otherwise in (("Min", largest), ("Max", -largest)):
        kept = nodes.add("SelectV2", finite, tensor, nodes.constant(otherwise, dtype), T=dtype)
        ends.append(nodes.add(reduction, kept, nodes.integers(0), T=dtype))
    return [nodes.add("Minimum", ends[0], nodes.constant(largest, dtype), T=dtype), ends[1]]


def _by_ordinary_ops(nodes: Nodes, tensor: str, dtype: Any, counts: Counts) -> str:
    tensor, whole = flattened(nodes, tensor, dtype), tf.int32 if nodes.under_xla else tf.int64

    def compared(comparison: str, value: float) -> str:
        return nodes.add(comparison, tensor, nodes.constant(value, dtype), T=dtype)

    kinds = [compared("Equal", -math.inf), compared("Equal", math.inf), nodes.add("IsNan", tensor, T=dtype)]
    if counts is Counts.ALL:
        finite = nodes.add("IsFinite", tensor, T=dtype)
        negative, positive = (nodes.add("LogicalAnd", finite, compared(side, 0)) for side in ("Less", "Greater"))
        kinds += [negative, compared("Equal", 0), positive]
    totals = [nodes.add("Sum", nodes.cast(kind, tf.bool, whole), nodes.integers(0), T=whole) for kind in kinds]
    unused = [nodes.constant(0, whole)] * (counts.length - len(totals))
    return nodes.cast(nodes.pack([*unused, *totals], whole), whole, tf.float64)


def health_from_counts(ranged: Health, numbers: Sequence[float], low: float | None, high: float | None) -> Health:
    """Adds counts, and the extremes of the finite elements, to what the extremes of all elements told."""
    kinds = (Counts.ALL if len(numbers) == Counts.ALL.length else Counts.BAD).kinds
    counted = dict(zip(kinds, map(int, numbers[-len(kinds) :]), strict=True))
    bad, is_complex = counted["neg_inf"] + counted["pos_inf"] + counted["nan"], "complex" in (ranged.dtype or "")
    if bad == (ranged.size or 0) * (1 + is_complex):
        low = high = None
        counted.update(negative=0, zero=0, positive=0)
    if is_complex:  # The counts are of parts, not of elements.
        return msgspec.structs.replace(ranged, min=low, max=high)
    return msgspec.structs.replace(ranged, finite=not bad, min=low, max=high, holds=(), **counted)
