"""The history of tensors' sizes that our own recorder keeps."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...formats.side_file import Magnitudes, Watched
from .columns import Array

_MAX_CELLS = 50_000_000


class History(NamedTuple):
    time: float
    tensors: list[Watched]
    first_steps: Array
    last_steps: Array
    log2_peaks: Array  # Rows by tensors.
    bad_steps: Array


def tables_from(floats: bytes, counts: bytes, rows: int, width: int) -> tuple[Array, Array] | None:
    """None unless both streams hold a table of that size."""
    if not 0 < rows * width <= _MAX_CELLS:
        return None
    try:
        values, bad_steps = (
            np.frombuffer(zlib.decompressobj().decompress(stream, 4 * rows * width), dtype).reshape(rows, width)
            for stream, dtype in ((floats, "<f4"), (counts, "<u4"))
        )
    except (zlib.error, ValueError):
        return None
    return values, bad_steps


def history_from(record: Magnitudes) -> History | None:
    """None if the record contradicts itself."""
    tables = tables_from(record.log2_peaks, record.bad_steps, len(record.first_steps), len(record.tensors))
    if tables is None or len(record.last_steps) != len(record.first_steps):
        return None
    return History(record.time, record.tensors, np.array(record.first_steps), np.array(record.last_steps), *tables)


def first_of_each_series(records: Iterable[Magnitudes]) -> Iterator[History]:
    """A series is written again as it grows, and is known by its first tensor."""
    seen = set()
    for record in records:
        if record.tensors and record.tensors[0] not in seen and (history := history_from(record)):
            seen.add(record.tensors[0])
            yield history
