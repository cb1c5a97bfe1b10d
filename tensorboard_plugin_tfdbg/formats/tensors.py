"""Decodes a `TensorProto` into a NumPy array."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .protos import Message


class _Dtype(NamedTuple):
    name: str
    stored_as: str
    value_field: str


_DTYPES = {
    1: _Dtype("float32", "<f4", "float_val"),
    2: _Dtype("float64", "<f8", "double_val"),
    3: _Dtype("int32", "<i4", "int_val"),
    4: _Dtype("uint8", "u1", "int_val"),
    5: _Dtype("int16", "<i2", "int_val"),
    6: _Dtype("int8", "i1", "int_val"),
    7: _Dtype("string", "O", "string_val"),
    8: _Dtype("complex64", "<c8", "scomplex_val"),
    9: _Dtype("int64", "<i8", "int64_val"),
    10: _Dtype("bool", "?", "bool_val"),
    14: _Dtype("bfloat16", "<u2", "half_val"),
    17: _Dtype("uint16", "<u2", "int_val"),
    18: _Dtype("complex128", "<c16", "dcomplex_val"),
    19: _Dtype("float16", "<u2", "half_val"),
    22: _Dtype("uint32", "<u4", "uint32_val"),
    23: _Dtype("uint64", "<u8", "uint64_val"),
}
_CODES = {dtype.name: code for code, dtype in _DTYPES.items()}
FLOAT64 = 2
LARGEST = {
    **{"float16": 65504.0, "bfloat16": 3.3895e38, "float32": 3.4028e38, "float64": 1.7976e308},
    **{"complex64": 3.4028e38, "complex128": 1.7976e308},
}
# The share of that which is worth a warning. float16 has so little room that healthy values come close.
SMALLEST_NORMAL_FLOAT16 = 2.0**-14
NEAR_LIMIT = {dtype: 1 / 4 if dtype == "float16" else 1e-8 for dtype in LARGEST}


def dtype_name(code: int) -> str | None:
    return _DTYPES[code].name if code in _DTYPES else None


def dtype_code(name: str | None) -> int:
    return _CODES.get(name or "", 0)


def shape_of(tensor: Message) -> tuple[int, ...]:
    return tuple(dim.size for dim in tensor.tensor_shape.dim)


def item_bytes(code: int) -> int:
    """0 for strings, and for a dtype that is not known."""
    dtype = _DTYPES.get(code)
    return 0 if dtype is None or dtype.name == "string" else np.dtype(dtype.stored_as).itemsize


def elements_in(code: int, content: bytes | memoryview) -> npt.NDArray[Any] | None:
    """Those of a `tensor_content` of a dtype that has `item_bytes`."""
    dtype = _DTYPES[code]
    try:
        return _as_numbers(np.frombuffer(content, dtype.stored_as), dtype)
    except ValueError:
        return None


def stored_elements(tensor: Message) -> npt.NDArray[Any] | None:
    """The elements that the message holds, flat. None if they are malformed or of an unknown dtype.

    There may be fewer than the shape asks for: the last one then stands for the rest. They are not
    repeated here, so a few bytes that claim a huge shape allocate nothing. bfloat16 becomes float32.
    """
    dtype, shape = _DTYPES.get(tensor.dtype), shape_of(tensor)
    if dtype is None or any(dim < 0 for dim in shape):
        return None
    size, content = math.prod(shape), tensor.tensor_content
    if dtype.name == "string":
        strings = _split_strings(content, size) if content else list(tensor.string_val)
        return None if strings is None or len(strings) > size else np.array(strings, object)
    stored_as = np.dtype(dtype.stored_as)
    if content:
        if len(content) != size * stored_as.itemsize:
            return None
        elements = np.frombuffer(content, stored_as)
    else:
        listed = np.array(getattr(tensor, dtype.value_field))
        if stored_as.kind == "c":
            elements = listed[: len(listed) // 2 * 2].astype(np.float64).view(np.complex128).astype(stored_as)
        else:
            elements = listed.astype(stored_as)
        if len(elements) > size:
            return None
    return _as_numbers(elements, dtype)


def _as_numbers(elements: npt.NDArray[Any], dtype: _Dtype) -> npt.NDArray[Any]:
    if dtype.name == "bfloat16":
        return (elements.astype(np.uint32) << 16).view(np.float32)
    return elements.view(np.float16) if dtype.name == "float16" else elements


def _split_strings(content: bytes, count: int) -> list[bytes] | None:
    """Graph traces store all the lengths as varints, then all the bytes."""
    lengths: list[int] = []
    position = length = shift = 0
    while len(lengths) < count:
        if position == len(content) or shift > 63:
            return None
        byte = content[position]
        position += 1
        length |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            lengths.append(length)
            length = shift = 0
    if position + sum(lengths) != len(content):
        return None
    strings = []
    for length in lengths:
        strings.append(content[position : position + length])
        position += length
    return strings
