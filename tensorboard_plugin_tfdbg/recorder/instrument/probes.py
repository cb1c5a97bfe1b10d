"""Ordinary ops that describe a tensor."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...formats.health import Health, flags_of, health_from_range
from .. import internals
from ..internals import tf
from .nodes import Nodes, copy_name
from .plan import Shape, Site

# Counts are float64: initialised, size, NaN, -Inf, negative, zero, positive, +Inf, finite min, finite max.
COUNTS_LENGTH = 10
_FIRST_DIMENSION = 14  # In the result of DebugNumericSummary, which begins with those ten.


def as_real(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, Any, Shape]:
    """A complex tensor becomes its two parts, stacked."""
    if not dtype.is_complex:
        return tensor, dtype, shape
    parts = [nodes.add(part, tensor, T=dtype, Tout=dtype.real_dtype) for part in ("Real", "Imag")]
    return nodes.pack(parts, dtype.real_dtype), dtype.real_dtype, None if shape is None else (2, *shape)


def extremes(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, str]:
    """The minimum and the maximum of a real tensor. Both are NaN if any element is."""
    if shape == ():
        return tensor, tensor
    if shape is None:
        tensor, shape = flattened(nodes, tensor, dtype), (None,)
    axes = nodes.integers(*range(len(shape)))
    return nodes.add("Min", tensor, axes, T=dtype), nodes.add("Max", tensor, axes, T=dtype)


def flattened(nodes: Nodes, tensor: str, dtype: Any) -> str:
    return nodes.add("Reshape", tensor, nodes.integers(-1), T=dtype)


def summary(nodes: Nodes, tensor: str, dtype: Any) -> str:
    """The counts and then the dimensions of a real tensor, by one op that XLA does not have."""
    wide = tf.float64 if dtype == tf.float64 else tf.float32
    return nodes.add("DebugNumericSummary", nodes.cast(tensor, dtype, wide), T=wide, tensor_name="tensor:0")


def counts_unless(nodes: Nodes, skip: str, tensor: str, dtype: Any) -> str:
    """Counts none of the elements or all of them, which costs less than a branch."""
    length = nodes.add("SelectV2", skip, nodes.integers(0), nodes.integers(-1), T=tf.int32)
    chosen = nodes.add("Slice", flattened(nodes, tensor, dtype), nodes.integers(0), length, T=dtype, Index=tf.int32)
    whole = summary(nodes, chosen, dtype)
    return nodes.add("Slice", whole, nodes.integers(0), nodes.integers(COUNTS_LENGTH), T=tf.float64, Index=tf.int32)


def compiled_counts(nodes: Nodes, tensor: str, dtype: Any) -> str:
    """The same counts, by ops that XLA compiles."""
    tensor, axis = flattened(nodes, tensor, dtype), nodes.integers(0)
    finite = nodes.add("IsFinite", tensor, T=dtype)

    def compared(comparison: str, value: float) -> str:
        return nodes.add(comparison, tensor, nodes.constant(value, dtype), T=dtype)

    def extreme(reduction: str, otherwise: float) -> str:
        kept = nodes.add("SelectV2", finite, tensor, nodes.constant(otherwise, dtype), T=dtype)
        return nodes.cast(nodes.add(reduction, kept, axis, T=dtype), dtype, tf.float64)

    negative, positive = (nodes.add("LogicalAnd", finite, compared(side, 0)) for side in ("Less", "Greater"))
    kinds = [nodes.add("IsNan", tensor, T=dtype), compared("Equal", -math.inf), negative]
    kinds += [compared("Equal", 0), positive, compared("Equal", math.inf)]
    totals = [nodes.add("Sum", nodes.cast(kind, tf.bool, tf.int32), axis, T=tf.int32) for kind in kinds]
    totals = [nodes.constant(1, tf.int32), nodes.add("Size", tensor, T=dtype), *totals]
    ends = nodes.pack([extreme("Min", math.inf), extreme("Max", -math.inf)], tf.float64)
    return nodes.concat([nodes.cast(nodes.pack(totals, tf.int32), tf.int32, tf.float64), ends], tf.float64)


def compiled_counts_unless(nodes: Nodes, skip: str, tensor: str, dtype: Any, library: list[Any]) -> str:
    names = []
    for counting in (False, True):
        branch = internals.FunctionDef()
        branch.signature.name = copy_name("counts")
        branch.signature.input_arg.add(name="tensor", type=dtype.as_datatype_enum)
        branch.signature.output_arg.add(name="counts", type=tf.float64.as_datatype_enum)
        inside = Nodes(branch.node_def)
        counts = compiled_counts(inside, "tensor", dtype) if counting else inside.zeros(COUNTS_LENGTH, dtype=tf.float64)
        branch.ret["counts"] = counts
        library.append(branch)
        names.append(branch.signature.name)
    attrs = {"Tcond": tf.bool, "Tin": (dtype,), "Tout": (tf.float64,)}
    return nodes.add("StatelessIf", skip, tensor, then_branch=names[0], else_branch=names[1], **attrs)


def health_from_counts(site: Site, counts: Sequence[float], shape: Shape) -> Health:
    size, nan, neg_inf, negative, zero, positive, pos_inf = map(int, counts[1:8])
    low, high = counts[8:COUNTS_LENGTH] if negative + zero + positive else (None, None)
    health = Health(
        finite=not (nan or neg_inf or pos_inf),
        dtype=site.dtype.name,
        rank=None if shape is None else len(shape),
        shape=shape,
        size=size,
        nan=nan,
        neg_inf=neg_inf,
        pos_inf=pos_inf,
        negative=negative,
        zero=zero,
        positive=positive,
        min=low,
        max=high,
    )
    if site.dtype.is_complex:  # The counts are of parts, not of elements.
        return health_from_range(site.dtype.name, shape, size // 2, flags_of(health), low, high)
    return health


def health_from_summary(site: Site, numbers: Sequence[float]) -> Health:
    return health_from_counts(site, numbers, tuple(map(int, numbers[_FIRST_DIMENSION + site.dtype.is_complex :])))
