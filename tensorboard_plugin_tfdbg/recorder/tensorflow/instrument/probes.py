"""Ordinary ops that find a tensor's extremes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....writing.descriptions import Shape
from .. import internals
from ..internals import tf
from .bodies import add_parameter, add_result
from .nodes import Nodes, copy_name, with_original_names

_INTEGERS = {2: tf.int16, 4: tf.int32, 8: tf.int64}  # By size.


class Extremes(NamedTuple):
    low: str
    high: str
    exact: bool = True
    keys: tuple[str, str] | None = None  # Under XLA, the integers that `low` and `high` are made from.


def as_real(nodes: Nodes, tensor: str, dtype: Any, shape: Shape) -> tuple[str, Any, Shape]:
    """A complex tensor becomes its two parts, stacked."""
    if not dtype.is_complex:
        return tensor, dtype, shape
    parts = [nodes.add(part, tensor, T=dtype, Tout=dtype.real_dtype) for part in ("Real", "Imag")]
    return nodes.pack(parts, dtype.real_dtype), dtype.real_dtype, None if shape is None else (2, *shape)


def extremes(nodes: Nodes, tensor: str, dtype: Any, shape: Shape, library: list[Any]) -> Extremes:
    """The minimum and the maximum of a real tensor. At least one is NaN if any element is."""
    if shape == ():
        return Extremes(tensor, tensor)
    if shape is None:
        tensor, shape = flattened(nodes, tensor, dtype), (None,)
    if nodes.under_xla:
        return _compiled_extremes(nodes, tensor, dtype, len(shape), library)
    axes = nodes.integers(*range(len(shape)))
    return Extremes(nodes.add("Min", tensor, axes, T=dtype), nodes.add("Max", tensor, axes, T=dtype))


def packed(nodes: Nodes, many: Sequence[Extremes], dtype: Any) -> list[str]:
    """The lows and the highs, as two vectors. XLA would compile a kernel for each key that is turned back alone."""
    keys = [one.keys for one in many if one.keys]
    if len(keys) < len(many):
        return [nodes.pack([one.low for one in many], dtype), nodes.pack([one.high for one in many], dtype)]
    return [_from_keys(nodes, nodes.pack(list(ends), _INTEGERS[dtype.size]), dtype) for ends in zip(*keys, strict=True)]


def _compiled_extremes(nodes: Nodes, tensor: str, dtype: Any, rank: int, library: list[Any]) -> Extremes:
    """XLA's Min and Max drop NaN. So the bits are compared as integers, among which a NaN lies beyond Inf."""
    integer = _INTEGERS[dtype.size]
    keys = _reordered(nodes, nodes.add("Bitcast", tensor, T=dtype, type=integer), integer)
    infinity = int(np.array(math.inf, dtype.as_numpy_dtype).view(integer.as_numpy_dtype))
    starts = nodes.constant(infinity, integer), nodes.constant(~infinity, integer)
    attrs = {"T": (integer, integer), "dimensions_to_reduce": tuple(range(rank)), "reducer": _reducer(integer, library)}
    low = nodes.add("XlaVariadicReduceV2", keys, keys, *starts, **attrs)
    high = f"{low[:-1]}1"
    return Extremes(_from_keys(nodes, low, dtype), _from_keys(nodes, high, dtype), keys=(low, high))


def _from_keys(nodes: Nodes, keys: str, dtype: Any) -> str:
    integer = _INTEGERS[dtype.size]
    return nodes.add("Bitcast", _reordered(nodes, keys, integer), T=integer, type=dtype)


def _reordered(nodes: Nodes, bits: str, integer: Any) -> str:
    """Negative floats count downwards. Doing this twice undoes it."""
    sign = nodes.add("RightShift", bits, nodes.constant(8 * integer.size - 1, integer), T=integer)
    flips = nodes.add("BitwiseAnd", sign, nodes.constant(integer.max, integer), T=integer)
    return nodes.add("BitwiseXor", bits, flips, T=integer)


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
