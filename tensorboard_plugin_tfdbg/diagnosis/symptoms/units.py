"""Layers whose units are dead or saturated.

Healthy models have some: a pretrained one has idle side branches, and one that has converged is sure of its answers.
So a layer counts only if the gradient has no way round it, or most are like it, and the loss has not come down anyway.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...dialects.kinds import Activation
from ...formats.training_records import Measure, Signal
from .course import Course, Sign

_NEARLY_ALL, _NEARLY_ALL_OUTPUTS = 0.9, 0.98
_SURE_AND_RIGHT = 0.05  # A loss below it goes well with saturated units.


class _Stuck(NamedTuple):
    signal: Signal
    row: int
    share: float


def dead_units(course: Course) -> Sign | None:
    def counts(one: _Stuck) -> bool:
        if one.share == 1 and one.signal.is_hidden and one.signal.is_on_every_path:
            return not course.has_converged  # Nothing passes, so only a bias can have brought the loss down.
        return _is_harmful(course, one) and (one.signal.is_hidden or one.share == 1)

    if not (stuck := list(filter(counts, _stuck(course, "dead")))):
        return None
    signal, row, share = first = stuck[0]
    dead, step = round(share * signal.units), course.step(row)
    subject = "The one unit" if signal.units == 1 else f"{'All ' if share == 1 else f'{dead} of '}{signal.units} units"
    text = (
        f"{subject} that {'was' if signal.units == 1 else 'were'} looked at in {_named(signal)} gave 0 for every input "
        f"since step {step:,}, so {'no' if share == 1 else 'hardly any'} gradient passes it."
    )
    if not signal.is_hidden:
        advice = "Take the ReLU off the model's output. If that must be positive, use {softplus}."
    elif first.row == 0:
        advice = (
            "They were dead from the start. Let this layer's bias start at 0, with the default initializer, and "
            "standardise the inputs. Or use {leaky_rectifier}, which keeps a gradient below 0."
        )
    else:
        advice = (
            "They died in training, as a large update makes them. Lower the learning rate tenfold, and standardise "
            "the inputs and the targets. Or use {leaky_rectifier}, which keeps a gradient below 0."
        )
    text += _others(stuck) + course.loss_remark
    return Sign("dead_units", step, signal.layer, signal.name, signal.code_location, text, course.advise(advice))


def saturated_units(course: Course) -> Sign | None:
    def counts(one: _Stuck) -> bool:
        is_enough = one.signal.is_hidden or one.share >= _NEARLY_ALL_OUTPUTS
        return is_enough and abs(course.loss) > _SURE_AND_RIGHT and _is_harmful(course, one)

    if not (stuck := list(filter(counts, _stuck(course, "saturated")))):
        return None
    signal, row, share = stuck[0]
    is_softmax = course.dialect.op_kind(signal.name).activation is Activation.SOFTMAX
    what = "rows have had one element above 0.99" if is_softmax else "results have been at the ends of their range"
    text = (
        f"In {_named(signal)}, {share:.0%} of the {what} since step {course.step(row):,}. The slope is nearly 0 there."
    )
    if row > 0:
        advice = "Its inputs grew in training. Lower the learning rate tenfold."
        advice += " If the targets lie outside its range, rescale them or remove it." * (not signal.is_hidden)
    elif is_softmax:
        advice = (
            "Its inputs are too large. Divide attention scores by the square root of the key size, and standardise "
            "the model's inputs."
        )
    else:
        advice = (
            "Its inputs were too large from the start. Standardise the model's inputs, and use the default "
            "initializer. Or put {normalization} before it."
        )
    text += _others(stuck) + course.loss_remark
    step = course.step(row)
    return Sign("saturated_units", step, signal.layer, signal.name, signal.code_location, text, course.advise(advice))


def _stuck(course: Course, measure: Measure) -> list[_Stuck]:
    columns = course.table.columns(measure)
    found = list(_lasting(course, columns))

    def is_usual(signal: Signal) -> bool:
        alike = sum(course.signals[column].name == signal.name for column in columns)
        return 2 * sum(one.signal.name == signal.name for one in found) > alike

    return [one for one in found if one.signal.is_on_every_path or is_usual(one.signal)]


def _lasting(course: Course, columns: list[int]) -> Iterator[_Stuck]:
    for column in columns:
        shares, signal = course.table.values[:, column], course.signals[column]
        # One batch may stray a little. A row in which the op did not run says nothing against it.
        row = course.since(~(shares < _NEARLY_ALL - 0.1 * (signal.measure == "saturated")))
        if row is not None and np.isfinite(known := shares[row:]).mean() > 0.5:
            if signal.measure == "saturated":
                share = float(np.nanmedian(known))
            elif (whole := course.since(~(shares < 1))) is not None and course.steps_left[whole] * 2 > len(known):
                share, row = 1.0, whole
            else:
                share = float(np.nanmin(known))
            if share >= _NEARLY_ALL:
                yield _Stuck(signal, row, share)


def _is_harmful(course: Course, stuck: _Stuck) -> bool:
    is_bottleneck = stuck.signal.is_hidden and stuck.signal.is_on_every_path
    return not course.has_converged and not course.has_fallen(0.9 if is_bottleneck else 0.5)


def _named(signal: Signal) -> str:
    return f"the {signal.name} of {signal.layer}" if signal.layer else f"this {signal.name}"


def _others(stuck: list[_Stuck]) -> str:
    count = len(stuck) - 1
    return f" The same holds for {count} later layer{'s' * (count > 1)}." if count else ""
