"""Ordinary ops that find a tensor's extremes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....writing.descriptions import Shape
from .. import internals
from ..internals import tf
from .bodies import add_parameter, add_result
from .nodes import Nodes, copy_name, with_original_names

_INTEGERS = {2: tf.int16, 4: tf.int32, 8: tf.int64}  # By size.


def as_real(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, Any, Shape]:
    """A complex tensor becomes its two parts, stacked."""
    if not dtype.is_complex:
        return tensor, dtype, shape
    parts = [nodes.add(part, tensor, T=dtype, Tout=dtype.real_dtype) for part in ("Real", "Imag")]
    return nodes.pack(parts, dtype.real_dtype), dtype.real_dtype, None if shape is None else (2, *shape)


def extremes(nodes: Nodes, tensor: str, dtype: Any, shape: Shape, library: list[Any]) -> tuple[str, str]:
    """The minimum and the maximum of a real tensor. At least one is NaN if any element is."""
    if shape == ():
        return tensor, tensor
    if shape is None:
        tensor, shape = flattened(nodes, tensor, dtype), (None,)
    if nodes.under_xla:
        return _compiled_extremes(nodes, tensor, dtype, range(len(shape)), library)
    axes = nodes.integers(*range(len(shape)))
    return nodes.add("Min", tensor, axes, T=dtype), nodes.add("Max", tensor, axes, T=dtype)


def maximum(nodes: Nodes, tensor: str, dtype: Any, axes: Sequence[int], library: list[Any]) -> str:
    """On a CPU, XLA hands a plain Max to a threaded library, which takes milliseconds of CPU time for a small one."""
    if nodes.under_xla:
        return _compiled_extremes(nodes, tensor, dtype, axes, library)[1]
    return nodes.add("Max", tensor, nodes.integers(*axes), T=dtype)


def _compiled_extremes(
    nodes: Nodes, tensor: str, dtype: Any, axes: Sequence[int], library: list[Any]
) -> tuple[str, str]:
    """XLA's Min and Max drop NaN. So the bits are compared as integers, among which a NaN lies beyond Inf."""
    integer = _INTEGERS[dtype.size]

    def reordered(bits: str) -> str:
        """Negative floats count downwards. Doing this twice undoes it."""
        sign = nodes.add("RightShift", bits, nodes.constant(8 * dtype.size - 1, integer), T=integer)
        flips = nodes.add("BitwiseAnd", sign, nodes.constant(integer.max, integer), T=integer)
        return nodes.add("BitwiseXor", bits, flips, T=integer)

    keys = reordered(nodes.add("Bitcast", tensor, T=dtype, type=integer))
    infinity = int(np.array(math.inf, dtype.as_numpy_dtype).view(integer.as_numpy_dtype))
    starts = nodes.constant(infinity, integer), nodes.constant(~infinity, integer)
    attrs = {"T": (integer, integer), "dimensions_to_reduce": tuple(axes), "reducer": _reducer(integer, library)}
    first = nodes.add("XlaVariadicReduceV2", keys, keys, *starts, **attrs)
    low, high = (nodes.add("Bitcast", reordered(key), T=integer, type=dtype) for key in (first, f"{first[:-1]}1"))
    return low, high


def _reducer(integer: Any, library: list[Any]) -> str:
    """The name of a function that takes a minimum and a maximum at once. It is added to `library` if need be."""
    stem = f"extremes_of_{integer.name}"
    for known in library:
        if with_original_names(known.signature.name) == stem:
            return str(known.signature.name)
    reducer = internals.FunctionDef()
    reducer.signature.name, nodes = copy_name(stem), Nodes(reducer.node_def, under_xla=True)
    for name in ("low", "high", "other_low", "other_high"):
        add_parameter(reducer, name, integer, ())
    for name, op_type in (("low", "Minimum"), ("high", "Maximum")):
        add_result(reducer, f"new_{name}", nodes.add(op_type, name, f"other_{name}", T=integer), integer)
    library.append(reducer)
    return str(reducer.signature.name)


def flattened(nodes: Nodes, tensor: str, dtype: Any) -> str:
    return nodes.add("Reshape", tensor, nodes.integers(-1), T=dtype)
