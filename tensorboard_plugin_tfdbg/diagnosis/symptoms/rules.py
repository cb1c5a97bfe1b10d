"""Applies the rules to one training. The recorder does so too, to know when a diagnosis is worth its cost."""

from __future__ import annotations

from ...dialects.dialect import Dialect
from ...store.index.trainings import TrainingTable
from . import gradients, loss, units
from .course import Course, Sign

# Each of these leaves the signs of those after it as well, so only the first that applies is the trouble.
_STARVING = (
    loss.loss_scale_collapse,
    units.dead_units,
    units.saturated_units,
    gradients.gradient_underflow,
    gradients.zero_gradient,
    gradients.cancelled_gradient,
    gradients.unmoved_weights,
    gradients.vanishing_gradient,
)


def signs_in(table: TrainingTable, dialect: Dialect) -> list[Sign]:
    """One with no explanation is only a suspicion, which the op where the gradient ends may bear out."""
    course = Course(table, dialect)
    if not course.steps:
        return []
    growth = loss.growth(course)
    signs = [growth or loss.spike(course) or loss.setback(course), *gradients.missing_gradients(course)]
    for rule in _STARVING[: 1 if growth else None]:
        signs.append(sign := rule(course))
        if sign and sign.explanation:
            break
    return list(filter(None, signs))
