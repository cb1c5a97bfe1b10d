"""Reads values at arbitrary byte offsets of a buffer without a Python loop."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

Offsets = npt.NDArray[np.int64]


def unaligned(data: bytes | memoryview, dtype: str) -> npt.NDArray[Any]:
    """A view whose element i is the value that starts at byte i."""
    count = max(0, len(data) - np.dtype(dtype).itemsize + 1)
    return np.ndarray((count,), dtype, data, strides=(1,))


def gather_rows(data: bytes, offsets: Offsets, row_bytes: int, dtype: str) -> npt.NDArray[Any]:
    """One row of `row_bytes` bytes for each offset."""
    rows = unaligned(data, f"V{row_bytes}")[offsets]
    return rows.view(dtype).reshape(len(offsets), row_bytes // np.dtype(dtype).itemsize)


def equal_rows(rows: npt.NDArray[Any], others: npt.NDArray[Any]) -> npt.NDArray[np.bool_]:
    """`(rows == others).all(axis=1)`, which is slow for short rows. This is fast if most are equal."""
    equal = np.ones(len(rows), bool)
    equal[np.flatnonzero(rows != others) // rows.shape[1]] = False
    return equal
