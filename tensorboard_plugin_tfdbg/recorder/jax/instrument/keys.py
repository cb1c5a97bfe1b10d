"""The numbers of a log, as they lie on the device: integers in the order of the floats that they stand for.

A compiled maximum of floats may drop a NaN. One of these never does.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from ....store.index.columns import Array


def key_dtype() -> Any:
    return np.dtype(np.int64 if jax.config.jax_enable_x64 else np.int32)


def keys_of(values: Any) -> Any:
    """The key of -x is ~key, and a NaN's lies beyond that of one of the infinities."""
    dtype = key_dtype()
    bits = lax.bitcast_convert_type(jnp.asarray(values).astype(f"f{dtype.itemsize}"), dtype)
    return bits ^ ((bits >> (8 * dtype.itemsize - 1)) & np.iinfo(dtype).max)


def numbers_of(keys: Any) -> Array:
    keys = np.asarray(keys)
    bits = keys ^ ((keys >> (8 * keys.itemsize - 1)) & np.iinfo(keys.dtype).max)
    with np.errstate(invalid="ignore"):
        numbers: Array = bits.view(f"f{keys.itemsize}").astype(np.float64)
    return numbers


def is_bad(keys: Any, *, but_for_inf: bool = False) -> Any:
    dtype = key_dtype()
    return keys >= np.array(np.inf, f"f{dtype.itemsize}").view(dtype) + dtype.type(but_for_inf)


def extremes(arrays: Sequence[Any], axes: Sequence[int]) -> tuple[Any, Any]:
    """The negated minimum and the maximum of arrays of one shape. One reduction of both is ten times as fast as two."""
    parts = [part for one in arrays for part in ((one.real, one.imag) if jnp.iscomplexobj(one) else (one,))]
    keys = list(map(keys_of, parts))
    both = functools.reduce(jnp.maximum, [~one for one in keys]), functools.reduce(jnp.maximum, keys)
    return largest(both, axes) if axes else both


def largest(keys: tuple[Any, Any], axes: Sequence[int]) -> tuple[Any, Any]:
    least = key_dtype().type(np.iinfo(key_dtype()).min)
    low, high = lax.reduce(keys, (least, least), lambda ones, others: tuple(map(lax.max, ones, others)), tuple(axes))
    return low, high
