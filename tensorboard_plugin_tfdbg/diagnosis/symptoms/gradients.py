"""Gradients that are missing, are 0, underflow, or shrink from layer to layer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...dialects.kinds import Activation, Role
from ...formats.tensors import SMALLEST_NORMAL_FLOAT16
from ...formats.training_records import Cut
from ...store.index.columns import Array
from ..phrases import joined
from .course import Course, Sign

_NAMES_SPOKEN = 3
_FEWEST_LAYERS, _DECADES_LOST, _STEADINESS = 4, 3.0, 0.85  # The last is a correlation of depth with magnitude.
_ROUNDING = 1e-6  # Of the loss.
_LOOK_AFTER = "Look between this layer and the loss for an op that is flat, such as a clip, or a product with 0."
_SMOOTH_IT = (
    "Compute the loss from the values before this op. If its result must be discrete, pass the gradient round it, as "
    "in x + {stop_gradient}(f(x) - x)."
)


def missing_gradients(course: Course) -> Iterator[Sign]:
    """Models have heads that a task does not use, and people stop gradients on purpose. Both learn all the same."""
    if not course.has_lasted:
        return
    for cut in (cut for cut in course.record.cuts if cut.reason == "missing"):
        names, kind = _some(cut.weights, "weights"), course.dialect.op_kind(cut.op_type or "")
        freezing = " If they are meant to stay as they are, {freezing}."
        if cut.op_type is None and (cut.begins_model and not course.has_fallen(0.9)):
            text = f"No gradient reaches {names}. The last op that uses them is on this line, and the loss does not."
            advice = "Feed its result to the loss, and keep it a tensor: a gradient cannot pass through NumPy."
        elif cut.op_type is None or (kind.stops_on_purpose and course.has_fallen(0.5)):
            continue
        elif kind.stops_on_purpose:
            text, advice = f"No gradient reaches {names}, because {cut.op_type} stops it.", "Remove {stop_gradient}."
        else:
            text = f"No gradient reaches {names}, because {cut.op_type} has none."
            advice = _SMOOTH_IT
        advice = course.advise(advice + freezing)
        yield Sign(
            "no_gradient", course.step(0), cut.layer, cut.op_type, cut.code_location, text + course.loss_remark, advice
        )


def zero_gradient(course: Course) -> Sign | None:
    layers = course.gradients
    rows = {layer: row for layer, own in layers.items() if (row := course.since(~(own > 0))) is not None}
    rows = {layer: row for layer, row in rows.items() if (layers[layer][row:] == 0).any()}
    if not rows or course.has_converged:
        return None
    is_wide = next(iter(layers)) in rows or 2 * len(rows) >= len(layers)
    # A hinge loss that has been met leaves every gradient at 0.
    if not is_wide or (min(rows.values()) > 0 and course.has_fallen(0.9)):
        return None
    layer, row = next(iter(rows.items()))
    text = f"The gradients of {_some(list(rows))} have been exactly 0 since step {course.step(row):,}."
    if (cut := _cut(course, "zero")) is None:
        location, advice = course.first_signal(layer).code_location, _LOOK_AFTER
        return Sign("no_gradient", course.step(row), layer, None, location, text + course.loss_remark, advice, True)
    return _ending_at(course, cut, course.step(row), text)


def cancelled_gradient(course: Course) -> Sign | None:
    """On some processors a softmax over one unit gives 0.99999994, so its gradient is not quite 0."""
    rows = [course.since(own <= _ROUNDING * abs(course.loss)) for own in course.gradients.values()]
    if not rows or None in rows or course.has_fallen(0.5) or course.has_converged:
        return None
    step, layers = course.step(max(filter(None, rows), default=0)), list(course.gradients)
    if (cut := _cut(course, "zero")) is None or not cut.outgoing:
        return Sign("no_gradient", step, layers[0], None, b"", "", "", needs_cut=True)
    text = f"The gradients of {_some(layers)} have been mere rounding errors since step {step:,}."
    return _ending_at(course, cut, step, text)


def _ending_at(course: Course, cut: Cut, step: int, text: str) -> Sign:
    reaching = f"A gradient of {cut.incoming:.2g} reaches {cut.op_type}, which gives {abs(cut.outgoing):.2g}."
    text += f" {reaching}" if cut.incoming else f" The gradient ends at {cut.op_type}."
    text, advice = text + course.loss_remark, course.advise(_advice_for_zero(course, cut))
    return Sign("no_gradient", step, cut.layer, cut.op_type, cut.code_location, text, advice, True)


def unmoved_weights(course: Course) -> Sign | None:
    """The guard sees no gradient. But any update at all would show in a weight that is 0, as a bias is at first."""
    table = course.table
    if not course.record.guarded or table.bad_steps.any() or math.isnan(course.loss) or course.has_fallen(0.5):
        return None
    sizes: dict[str, list[Array]] = {}
    for column in table.columns("weight"):
        sizes.setdefault(course.signals[column].layer, []).append(table.values[:, column])
    still = [layer for layer, own in sizes.items() if not np.ptp(own, axis=1).any() and not np.all(own)]
    if not still or still[0] != next(iter(sizes)) or not course.has_lasted or course.has_converged:
        return None
    text = f"The weights of {_some(still)} have not changed at all: they get no gradient, or the learning rate is 0."
    advice = (
        "Check the learning rate. Then record the run, with tfdbg run and no --guard, to see where the gradient ends."
    )
    location = course.first_signal(still[0]).code_location
    return Sign("no_gradient", course.step(0), still[0], None, location, text + course.loss_remark, advice)


def gradient_underflow(course: Course) -> Sign | None:
    if not any(signal.dtype == "float16" for signal in course.signals) or course.has_fallen(0.5):
        return None
    scale = np.nan_to_num(course.table.only("loss_scale"), nan=1)
    small = {layer: course.since(~(own * scale >= SMALLEST_NORMAL_FLOAT16)) for layer, own in course.gradients.items()}
    if not (rows := {layer: row for layer, row in small.items() if row is not None}):
        return None
    cut, (layer, row) = _cut(course, "underflow"), next(iter(rows.items()))
    if 2 * len(rows) < len(small) and layer != next(iter(small)):
        return None
    if cut is None:
        return Sign("gradient_underflow", course.step(row), layer, None, b"", "", "", needs_cut=True)
    left = f"is at most {cut.outgoing:.2g}" if cut.outgoing else "is 0"
    text = (
        f"A gradient of at most {cut.incoming:.2g} reaches {cut.op_type}, and after it, in float16, it {left}. The "
        f"smallest float16 is 6e-08, so {_some(list(rows))} can hardly learn.{course.loss_remark}"
    )
    if (scale > 1).any():
        advice = f"A loss scale of {scale[-1]:g} is not enough. Let it grow, or use bfloat16 in place of float16."
    else:
        advice = "Scale the loss, with {loss_scaling}. Or use bfloat16, which has the range of float32."
    step = course.step(row)
    return Sign(
        "gradient_underflow", step, cut.layer, cut.op_type, cut.code_location, text, course.advise(advice), True
    )


def vanishing_gradient(course: Course) -> Sign | None:
    """It must shrink steadily with depth. Single layers with tiny gradients are common, as in attention."""
    layers = {layer: own for layer, own in course.gradients.items() if (own > 0).any()}
    if len(layers) < _FEWEST_LAYERS or course.has_fallen(0.5) or course.has_converged:
        return None
    names, own = list(layers), np.array(list(layers.values()))
    for sizes, is_relative in ((own, False), (own / _input_sizes(course, names), True)):
        with np.errstate(divide="ignore", invalid="ignore"):
            decades = np.log10(np.where(sizes > 0, sizes, math.nan))
        lost = np.fmax.reduce(decades[-2:]) - np.fmax.reduce(decades[: max(1, len(names) // 8)])
        row = course.since(~(lost < _DECADES_LOST - 1))
        if row is None or not np.isfinite(decades[:, row:]).any(axis=1).all():
            continue
        typical = np.nanmedian(decades[:, row:], axis=1)
        is_steady = np.ptp(typical) > 0 and np.corrcoef(typical, np.arange(len(names)))[0, 1] >= _STEADINESS
        if is_steady and typical[-2:].max() - typical[0] >= _DECADES_LOST:
            text = (
                f"The gradient{', over the size of its input,' * is_relative} shrinks from "
                f"{10 ** typical[-1]:.2g} in {names[-1]} to {10 ** typical[0]:.2g} in {names[0]}, about "
                f"{10 ** ((typical[-1] - typical[0]) / (len(names) - 1)):.2g} times in each of {len(names) - 1} layers."
            )
            location, advice = course.first_signal(names[0]).code_location, _advice_for_vanishing(course)
            return Sign(
                "vanishing_gradient", course.step(row), names[0], None, location, text + course.loss_remark, advice
            )
    return None


def _input_sizes(course: Course, layers: Sequence[str]) -> Array:
    """Of the activation before each, up to 1. If that has shrunk too, a weight's gradient hides how the other has."""
    outputs = course.by_layer(course.table.columns("activation"))
    sizes = [np.ones(len(course.steps_left))]
    for layer in layers[:-1]:
        own = outputs.get(layer, sizes[-1])
        sizes.append(np.where(own > 0, np.fmin(own, 1), 1))
    return np.array(sizes)


def _advice_for_vanishing(course: Course) -> str:
    kinds = [course.dialect.op_kind(course.signals[column].name) for column in course.table.columns("saturated")]
    if sum(kind.activation is Activation.SIGMOID for kind in kinds) > 1:
        return "Use ReLU with He initialization in the hidden layers: a sigmoid shrinks the gradient at least fourfold."
    return course.advise(
        "Start the weights at the usual scale, with He initialization for ReLU and Glorot for tanh. In a very deep "
        "model, add residual connections or {normalization}."
    )


def _advice_for_zero(course: Course, cut: Cut) -> str:
    kind = course.dialect.op_kind(cut.op_type or "")
    weights = course.by_layer(course.table.columns("weight"))
    if kind.role is Role.SOFTMAX:
        return (
            "A softmax over one unit is always 1. Remove it, use a sigmoid, or give it an axis with more than one "
            "unit. If it has more, its inputs are too large."
        )
    if kind.is_linear_map and any(own[-1] == 0 for own in weights.values()):
        return (
            "Weights that start at 0 pass no gradient to each other. Start them at random, by the default initializer."
        )
    if kind.picks_by_value or kind.role is Role.SELECT or kind.activation or kind.takes_constants:
        return (
            "Every element is on the side where this op is flat. Remove it or widen its bounds, or rescale its input "
            "so that it lies inside them."
        )
    if kind.role is Role.MULTIPLY or kind.is_linear_map:
        return "The other factor is all 0. Check that mask, weight or input."
    return _SMOOTH_IT


def _cut(course: Course, reason: str) -> Cut | None:
    return next((cut for cut in course.record.cuts if cut.reason == reason), None)


def _some(names: Sequence[str], noun: str = "layers") -> str:
    if len(names) <= _NAMES_SPOKEN:
        return joined(names)
    return joined([*names[: _NAMES_SPOKEN - 1], f"{len(names) - _NAMES_SPOKEN + 1} more {noun}"])
