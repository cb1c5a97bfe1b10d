"""A loss that leaps, a loss scale that collapses, and values that grow without end."""

from __future__ import annotations

import math

import numpy as np

from ...formats.tensors import LARGEST
from ...formats.training_records import Spike
from ...store.index.columns import Array
from ..phrases import spell_number, spell_rows
from .course import Course, Sign

_STEPS_AFTER_SPIKE = 16  # Until then it may be the start of a divergence.
_ROWS_BEFORE_SETBACK, _LEAP_OF_A_SETBACK = 8, 100
# Loss scaling skips some steps at first, while it halves its scale, and later one whenever it has doubled it.
_STREAK_AT_THE_END, _STREAK_WHILE_RUNNING = 11, 32
_HOPELESS_SCALE, _FALL_AFTER_WARM_UP, _SHARE_SKIPPED, _FEWEST_SKIPS = 2.0**-10, 256, 0.25, 12
_DECADES_OF_LOSS, _DECADES_OF_A_LAYER, _DECADES_IN_FLOAT16, _LEAST_RISE = 3.0, 4.0, 2.0, math.log10(1.25)
_SLOW_DOWN = "Lower the learning rate tenfold, or {gradient_clipping}."


def spike(course: Course) -> Sign | None:
    latest = math.inf if course.is_over else course.table.last_steps[-1] - _STEPS_AFTER_SPIKE
    spikes = [one for one in course.record.spikes if one.step <= latest]
    if not spikes or course.table.only("loss")[-1] > 10 * spikes[0].loss:
        return None
    first, *later = spikes
    text = f"In step {first.step:,} the loss leapt from about {first.usual:.3g} to {first.loss:.3g}.{_cause_of(first)}"
    text += f" It leapt again in step {later[0].step:,}." if later else ""
    if math.isfinite(course.loss) and course.table.first_steps[-1] > first.step:
        text += f" It is now {course.loss:.3g}."
    if first.anomaly is not None:
        advice = f"Drop or correct the rows of {first.anomaly.input} that hold such values."
    elif first.rates is not None:
        advice = f"Keep the learning rate near {first.rates[0]:.3g}, or raise it by degrees."
    else:
        advice = course.advise(
            "Look at the batch of that step for wrong labels or weights. If it is sound, lower the learning rate, "
            "or {gradient_clipping}."
        )
    return Sign("spike", first.step, None, None, _line_of_loss(course), text, advice)


def setback(course: Course) -> Sign | None:
    """A leap to no more than the first loss is a spike only if the loss then stays there."""
    losses, first = course.table.only("loss"), course.record.first_loss
    if first is None or first <= 0 or not (row := course.since(losses >= first / 2)):
        return None
    # The row before may hold steps from both sides of the leap.
    before, level = losses[max(0, row - _ROWS_BEFORE_SETBACK) : row - 1], float(np.median(losses[row:][:4]))
    if not len(before) or not 0 < _LEAP_OF_A_SETBACK * before.max() <= level <= 2 * course.loss:
        return None
    text = (
        f"At step {course.step(row):,} the loss leapt from about {np.median(before):.3g} to {level:.3g}, and it has "
        f"not come down since. It began at {first:.3g}, so all that was learned is lost."
    )
    advice = "Look at what the program does at that step, such as loading weights, or changing the data or the loss."
    return Sign("spike", course.step(row), None, None, _line_of_loss(course), text, advice)


def _line_of_loss(course: Course) -> bytes:
    return b"".join(course.signals[column].code_location for column in course.table.columns("loss")[:1])


def _cause_of(spike: Spike) -> str:
    if (anomaly := spike.anomaly) is not None:
        rows = (
            f"{spell_rows(anomaly.rows, anomaly.row_count)} of " if 0 < anomaly.row_count < anomaly.batch_size else ""
        )
        return (
            f" In {'the step before' if spike.steps_before else 'that step'}, {rows}{anomaly.input} held "
            f"{'values up to ' * (anomaly.row_count > 1)}{spell_number(anomaly.value)}, and the others are within "
            f"±{anomaly.usual:.3g}."
        )
    return (
        f" The learning rate had just risen from {spike.rates[0]:.3g} to {spike.rates[1]:.3g}." if spike.rates else ""
    )


def loss_scale_collapse(course: Course) -> Sign | None:
    table, scales = course.table, course.table.only("loss_scale")
    if not len(known := scales[np.isfinite(scales)]):
        return None
    column = table.columns("loss_scale")[0]
    skips = table.bad_steps[:, column].astype(int)
    updating = np.flatnonzero(skips < table.counts)
    streak = int(skips[updating[-1] + 1 if len(updating) else 0 :].sum())
    settled = int(updating[0]) + 1 if len(updating) else len(skips)  # The first row after the warm-up.
    later = settled + np.flatnonzero(skips[settled:])
    # The rows from which on so many steps were skipped that it is no longer the scale's own search.
    often = later[
        skips[::-1].cumsum()[::-1][later] >= np.maximum(_SHARE_SKIPPED * course.steps_left[later], _FEWEST_SKIPS)
    ]
    has_fallen = len(later) > 0 and np.fmax.reduce(scales[settled:]) >= _FALL_AFTER_WARM_UP * known[-1]
    if streak >= (_STREAK_AT_THE_END if course.is_over else _STREAK_WHILE_RUNNING):
        row = int(often[0]) if len(often) else 0
    elif has_fallen or (len(often) and (course.is_over or skips[often[0] :].sum() >= _STREAK_WHILE_RUNNING)):
        row = int(often[0] if len(often) else later[0])
    elif known[-1] <= _HOPELESS_SCALE and skips.any():
        row = int(skips.astype(bool).argmax())
    else:
        return None
    change = f"has fallen from {known.max():g} to {known[-1]:.3g}" if known[-1] < known.max() else f"is {known[-1]:g}"
    text = (
        f"The loss scale {change}. Since step {course.step(row):,}, {skips[row:].sum():,} of "
        f"{course.steps_left[row]:,} updates were skipped for NaN or Inf in a gradient."
    )
    # The backward pass runs from the last layer to the first.
    bad = [one for one in table.columns("gradient") if 2 * table.bad_steps[row:, one].sum() >= skips[row:].sum()]
    signal = course.signals[bad[-1] if bad else column]
    advice = _advice_for_collapse(course, known)
    return Sign("loss_scale_collapse", course.step(row), signal.layer or None, None, signal.code_location, text, advice)


def _advice_for_collapse(course: Course, scales: Array) -> str:
    if course.record.guarded:
        return "Record the run, with tfdbg run and no --guard, to see which op's gradient fails."
    if scales[-1] >= 128:
        return course.advise("The scale is too high, or rises too often. Use {loss_scaling} with its defaults.")
    return course.advise("No scale cures this overflow. {layer_in_float32}, or use bfloat16 in place of float16.")


def growth(course: Course) -> Sign | None:
    """Sizes below 1 count as 1: a bias that leaves 0 is not diverging."""
    table, first = course.table, course.record.first_loss
    if first is not None and abs(course.loss) < abs(first) / 2:
        return None
    columns = table.columns("loss", "activation", "weight")
    with np.errstate(invalid="ignore"):
        decades = np.log10(np.abs(table.values[:, columns].astype(float)).clip(1))
    reached = np.fmax.reduce(decades[-2:])
    rises = np.nan_to_num(reached - np.fmin.reduce(decades))
    needed = np.array([_decades_needed(course, one, size) for one, size in zip(columns, reached, strict=True)])
    growing = {
        columns[place]: row
        for place in np.flatnonzero(rises >= needed).tolist()
        if (row := _start_of_growth(decades[:, place])) is not None
    }
    if not growing:
        return None
    column = next((one for one in growing if course.signals[one].layer), next(iter(growing)))
    signal, row = course.signals[column], growing[column]
    sizes = np.abs(table.values[row:, column])
    before, now = sizes[np.isfinite(sizes)][[0, -1]]
    subject = {"loss": "The size of the loss", "weight": f"The weight {signal.name}"}.get(signal.measure)
    text = (
        f"{subject or f'The result of {signal.layer or signal.name}'} has grown from {before:.3g} to {now:.3g} since "
        f"step {course.step(row):,}, and goes on growing. The limit of {signal.dtype} is "
        f"{LARGEST.get(signal.dtype, math.inf):.3g}.{course.loss_remark * (signal.measure != 'loss')}"
    )
    advice = _SLOW_DOWN
    if course.loss < -10 * abs(first or 1):
        advice = "The loss has no lower bound. Check its sign, and that the targets are in the range that it expects."
    return Sign(
        "growth", course.step(row), signal.layer or None, None, signal.code_location, text, course.advise(advice)
    )


def _decades_needed(course: Course, column: int, reached: float) -> float:
    signal, first = course.signals[column], abs(course.record.first_loss or 0)
    if signal.measure == "loss":
        return _DECADES_OF_LOSS
    if reached < math.log10(max(10 * first, 1)) or (course.is_falling and course.loss > 0):
        return math.inf  # It may be on its way to large targets.
    return _DECADES_IN_FLOAT16 if signal.dtype == "float16" and not course.has_fallen(0.1) else _DECADES_OF_A_LAYER


def _start_of_growth(decades: Array) -> int | None:
    """The last row near its lowest, if each quarter since then has reached higher than the one before."""
    rows = np.flatnonzero(np.isfinite(decades))
    known = decades[rows]
    start = int(np.flatnonzero(known <= known.min() + 0.3)[-1])
    if len(known) - start < 8:
        return None
    highest = np.array([part.max() for part in np.array_split(known[start:], 4)])
    return int(rows[start]) if (np.diff(highest) >= _LEAST_RISE).all() else None
