"""Looks through the last batches for what could have made a step fail."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from ...diagnosis.phrases import spell_number
from ...formats.input_records import (
    FEATURE_RATIO,
    LARGE_SCALE,
    OUTLIER_RATIO,
    Anomaly,
    AnomalyKind,
    BatchRow,
    InputRange,
)
from ...store.index.columns import Array

_MOST_FEATURES = 1024  # A longer last axis is taken as a whole.
_MOST_ROWS = 4096
_ELEMENTS_SHOWN = 32
_SHORTEST_BLANK_ROW = 4  # Fewer values are equal by chance.


def range_of(name: str, by_step: Mapping[int, Array]) -> InputRange:
    """Of one input in the last step."""
    *earlier, array = (by_step[step] for step in sorted(by_step))
    rows = _by_feature(array)[:_MOST_ROWS]
    lows, highs = (extreme.reduce(rows, axis=(1, 2), initial=np.nan) for extreme in (np.fmin, np.fmax))
    return InputRange(
        name=name,
        dtype=array.dtype.name,
        shape=array.shape,
        is_whole=bool((rows == np.round(rows)).all()),
        lows=tuple(lows.tolist()),
        highs=tuple(highs.tolist()),
        blank_rows=_newly_blank_rows(array, earlier)[:_MOST_ROWS],
    )


def _newly_blank_rows(array: Array, earlier: list[Array]) -> tuple[int, ...]:
    rows = _blank_rows(array)
    is_new = rows and not any(map(_blank_rows, earlier)) and (earlier or len(rows) < len(array))
    return rows if is_new else ()


def _blank_rows(array: Array) -> tuple[int, ...]:
    if not array.size or math.prod(array.shape[1:]) < _SHORTEST_BLANK_ROW:
        return ()
    rows = array.reshape(len(array), -1)
    return tuple(np.flatnonzero((rows == rows[:, :1]).all(axis=1)).tolist())


def anomalies_in(name: str, by_step: Mapping[int, Array]) -> Iterator[Anomaly]:
    """Of one input. The last step is the one that failed."""
    step, last = max(by_step), by_step[max(by_step)]
    if last.ndim and not len(last):
        yield Anomaly(kind="empty", input=name, step=step)
    elif not np.isfinite(last).all():
        bad = np.isnan(last) if np.isnan(last).any() else np.isinf(last)  # An Inf beside a NaN may be a mask.
        found = _in_rows("non_finite", name, step, last, np.asarray(_by_feature(bad).any(axis=1)), float(last[bad][0]))
        yield replace(found, is_new=all(np.isfinite(one).all() for one in by_step.values() if one is not last))
    peaks = {one: _peaks(array) for one, array in by_step.items() if array.ndim and array.size}
    width = next(reversed(peaks.values())).shape[1] if peaks else 0
    peaks = {one: table for one, table in peaks.items() if table.shape[1] == width}  # Sequences differ in length.
    if not peaks:
        return
    sizes = np.sort(np.abs(np.concatenate(list(peaks.values()))), axis=0)
    usual = _usual(sizes)
    for one, table in peaks.items():
        if (is_outlier := np.abs(table) > usual).any():
            row, feature = divmod(int(np.abs(table * is_outlier).argmax()), width)
            yield _in_rows("outlier", name, one, by_step[one], is_outlier, table[row, feature], usual[feature])
    yield from _scale(name, min(peaks), np.minimum(sizes, usual))


def _scale(name: str, step: int, sizes: Array) -> Iterator[Anomaly]:
    typical = np.quantile(sizes, 0.9, axis=0)
    feature = int(typical.argmax())
    value, others = float(typical[feature]), np.delete(sizes[-1], feature)
    if len(others) and value >= FEATURE_RATIO * max(1.0, others.max()):
        yield Anomaly(
            kind="feature_scale", input=name, step=step, feature=feature, value=value, usual=float(others.max())
        )
    elif value >= LARGE_SCALE:
        yield Anomaly(kind="scale", input=name, step=step, value=float(sizes.max()))


def _usual(sizes: Array) -> Array:
    """For each feature, the size below the first wide gap in the upper half of its sorted sizes, or the largest."""
    upper = sizes[(len(sizes) - 1) // 2 :]
    is_gap = np.vstack([upper[1:] / OUTLIER_RATIO >= np.maximum(upper[:-1], 1), np.ones(upper.shape[1], bool)])
    usual: Array = upper[is_gap.argmax(axis=0), np.arange(upper.shape[1])]
    return usual


def _in_rows(
    kind: AnomalyKind, name: str, step: int, array: Array, marked: Array, value: float, usual: float = 0.0
) -> Anomaly:
    """`marked` is by row and feature."""
    rows, features = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return Anomaly(
        kind=kind,
        input=name,
        step=step,
        rows=tuple(rows[:_MOST_ROWS].tolist()) if array.ndim else (),
        row_count=len(rows) if array.ndim else 0,
        batch_size=len(marked),
        feature=int(features[0]) if len(features) == 1 and marked.shape[1] > 1 else None,
        value=float(value),
        usual=float(usual),
        shown=_row(name, array, int(rows[0]), usual if kind == "outlier" else math.inf) if array.ndim else None,
    )


def _row(name: str, array: Array, index: int, usual: float) -> BatchRow:
    elements = array[index].reshape(-1).astype(float)
    is_marked = ~(np.abs(elements) < OUTLIER_RATIO * max(usual, 1))
    first = int(is_marked.argmax()) // _ELEMENTS_SHOWN * _ELEMENTS_SHOWN
    shown = slice(first, first + _ELEMENTS_SHOWN)
    values, marked = tuple(map(spell_number, elements[shown])), tuple(np.flatnonzero(is_marked[shown]).tolist())
    return BatchRow(input=name, index=index, values=values, first=first, marked=marked)


def _peaks(array: Array) -> Array:
    """By row and feature, the finite element that is farthest from 0."""
    table = np.nan_to_num(_by_feature(array))
    lows, highs = table.min(axis=1), table.max(axis=1)
    return np.asarray(np.where(-lows > highs, lows, highs), np.float64)


def _by_feature(array: Array) -> Array:
    """With the axes row, position and feature. What is not finite is NaN."""
    array = np.atleast_1d(array)
    features = array.shape[-1] if array.ndim > 1 and 0 < array.shape[-1] <= _MOST_FEATURES else 1
    table: Array = array.reshape(len(array), -1 if array.size else 0, features)
    if array.dtype.kind == "b":
        return table
    finite: Array = np.where(np.isfinite(table), table, np.nan).astype(np.result_type(table, np.float32), copy=False)
    return finite
