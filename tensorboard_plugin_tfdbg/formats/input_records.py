"""The side file's record of what a failing step, and the steps before it, were given: batches and a learning rate."""

from __future__ import annotations

from typing import Literal

import msgspec

AnomalyKind = Literal[
    "non_finite",
    "empty",
    "outlier",  # A few values are far larger than the others of their feature.
    "feature_scale",  # One feature is far larger than the other features.
    "scale",  # The whole input is far larger than 1.
]
# How far a value lies from the rest before it counts as an anomaly, and how large a whole input is before it does.
OUTLIER_RATIO, FEATURE_RATIO, LARGE_SCALE = 25.0, 100.0, 30.0


class BatchRow(msgspec.Struct, frozen=True, kw_only=True):
    """A stretch of one row of a batch, flattened, around what is at fault in it."""

    input: str
    index: int
    values: tuple[str, ...]  # Text, since JSON has no NaN.
    first: int = 0  # The position of the first of them.
    marked: tuple[int, ...] = (0,)  # Those among them that are at fault.


class Anomaly(msgspec.Struct, frozen=True, kw_only=True):
    kind: AnomalyKind
    input: str
    step: int  # The function's own count.
    rows: tuple[int, ...] = ()
    row_count: int = 0  # There may be more than are listed.
    batch_size: int = 0
    feature: int | None = None  # A position on the last axis.
    value: float = 0.0  # The most extreme one. For a scale, a typical one.
    usual: float = 0.0  # The largest magnitude among the rest.
    is_new: bool = True  # The steps before did not have it.
    shown: BatchRow | None = None  # The first of the rows.


class InputRange(msgspec.Struct, frozen=True, kw_only=True):
    """One input of the failing step."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    is_whole: bool  # It holds whole numbers only, as labels and ids do.
    lows: tuple[float, ...]  # Of the finite elements of each row.
    highs: tuple[float, ...]
    blank_rows: tuple[int, ...] = ()  # They hold one value throughout, as no row of the steps before did.


class LearningRate(msgspec.Struct, frozen=True, kw_only=True):
    by_step: tuple[tuple[int, float], ...]  # Each holds until the next.
    default: float | None = None  # Of that kind of optimizer.


class StepInputs(msgspec.Struct, frozen=True, kw_only=True, tag="inputs"):
    time: float  # After the step.
    step: int
    first_step: int  # The earliest whose batch was looked at.
    ranges: tuple[InputRange, ...] = ()
    anomalies: tuple[Anomaly, ...] = ()
    rate: LearningRate | None = None
