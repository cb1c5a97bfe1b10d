"""Ordinary ops that describe a tensor."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...formats.health import Health, flags_of, health_from_range
from .. import internals
from ..internals import tf
from .nodes import Nodes, copy_name
from .plan import Shape, Site

# Counts are float64: initialised, size, NaN, -Inf, negative, zero, positive, +Inf, finite min, finite max.
COUNTS_LENGTH = 10
_FIRST_DIMENSION = 14  # In the result of DebugNumericSummary, which begins with those ten.
_INTEGERS = {2: tf.int16, 4: tf.int32, 8: tf.int64}  # By size.


def as_real(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, Any, Shape]:
    """A complex tensor becomes its two parts, stacked."""
    if not dtype.is_complex:
        return tensor, dtype, shape
    parts = [nodes.add(part, tensor, T=dtype, Tout=dtype.real_dtype) for part in ("Real", "Imag")]
    return nodes.pack(parts, dtype.real_dtype), dtype.real_dtype, None if shape is None else (2, *shape)


def extremes(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, str]:
    """The minimum and the maximum of a real tensor, outside XLA. Both are NaN if any element is."""
    if shape == ():
        return tensor, tensor
    if shape is None:
        tensor, shape = flattened(nodes, tensor, dtype), (None,)
    axes = nodes.integers(*range(len(shape)))
    return nodes.add("Min", tensor, axes, T=dtype), nodes.add("Max", tensor, axes, T=dtype)


def compiled_extremes(nodes: Nodes, tensor: str, dtype: Any, shape: Shape, reducer: str) -> tuple[str, str]:
    """XLA's Min and Max drop NaN. So the bits are compared as integers, among which a NaN lies beyond Inf."""
    if shape == ():
        return tensor, tensor
    if shape is None:
        tensor, shape = flattened(nodes, tensor, dtype), (None,)
    integer = _INTEGERS[dtype.size]

    def reordered(bits: str) -> str:
        """Negative floats count downwards. Doing this twice undoes it."""
        sign = nodes.add("RightShift", bits, nodes.constant(8 * dtype.size - 1, integer), T=integer)
        flips = nodes.add("BitwiseAnd", sign, nodes.constant(integer.max, integer), T=integer)
        return nodes.add("BitwiseXor", bits, flips, T=integer)

    keys = reordered(nodes.add("Bitcast", tensor, T=dtype, type=integer))
    infinity = int(np.array(math.inf, dtype.as_numpy_dtype).view(integer.as_numpy_dtype))
    starts = nodes.constant(infinity, integer), nodes.constant(~infinity, integer)
    attrs = {"T": (integer, integer), "dimensions_to_reduce": tuple(range(len(shape))), "reducer": reducer}
    first = nodes.add("XlaVariadicReduceV2", keys, keys, *starts, **attrs)
    low, high = (nodes.add("Bitcast", reordered(key), T=integer, type=dtype) for key in (first, f"{first[:-1]}1"))
    return low, high


def extremes_reducer(dtype: Any) -> Any:
    """The function with which `compiled_extremes` finds both in one pass."""
    reducer, integer = internals.FunctionDef(), _INTEGERS[dtype.size]
    reducer.signature.name, nodes = copy_name("extremes"), Nodes(reducer.node_def)
    for name in ("low", "high", "other_low", "other_high"):
        reducer.signature.input_arg.add(name=name, type=integer.as_datatype_enum)
    for name, op_type in (("low", "Minimum"), ("high", "Maximum")):
        reducer.signature.output_arg.add(name=f"new_{name}", type=integer.as_datatype_enum)
        reducer.ret[f"new_{name}"] = nodes.add(op_type, name, f"other_{name}", T=integer)
    return reducer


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
