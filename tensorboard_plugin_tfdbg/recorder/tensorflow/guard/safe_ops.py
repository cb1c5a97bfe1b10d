"""Keeps eager ops inside their domains, for a trial."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from ....diagnosis.roots.remedies import KeepInDomain
from ....dialects.formulas import Family, Formula
from ....dialects.tensorflow import op_kinds
from ...guard.domains import FACTORIZATIONS, GIVE_ZERO, JITTER, bounds_of, in_place_of_infinity, is_meant
from ..call_sites import current_site
from ..internals import tf


class SafeEagerOps:
    """The tape sees what is done to their operands, so the gradients are those of the changed program."""

    def __init__(self, change: KeepInDomain) -> None:
        self._change, self._thread = change, threading.current_thread()
        self._is_inside = self.has_changed = False

    def execute(self, op_type: str, arguments: list[Any], run: Callable[..., Any]) -> Any:
        """`arguments` are the inputs, and then the attributes."""
        kind = op_kinds.kind_of(op_type)
        operand = arguments[min(kind.formula.operand % 2, len(arguments) - 1)] if arguments else None
        is_float = isinstance(operand, tf.Tensor) and operand.dtype.is_floating
        is_ours = is_float and not self._is_inside and threading.current_thread() is self._thread
        if (
            not is_ours
            or (site := current_site()).in_gradient
            or not is_meant(self._change, op_type, kind, site.frames)
        ):
            return run(*arguments)
        self._is_inside = self.has_changed = True
        try:
            return _safely(kind.formula, arguments, run)
        finally:
            self._is_inside = False


def _safely(formula: Formula, arguments: list[Any], run: Callable[..., Any]) -> Any:
    position = formula.operand % 2
    operand = arguments[position]

    def with_operand(value: Any) -> Any:
        return run(*arguments[:position], value, *arguments[position + 1 :])

    if formula.family in (*GIVE_ZERO, Family.SQRT):  # The second where keeps the gradient finite.
        is_bad = tf.equal(operand, 0)
        if formula.family in (Family.SQRT, Family.POWER):
            is_bad |= ~tf.math.is_finite(with_operand(operand))
        if formula.family in (Family.MEAN, Family.NORM):
            result = with_operand(tf.where(is_bad, tf.stop_gradient(operand), operand))
            is_bad = ~tf.math.is_finite(result)
        else:
            result = with_operand(tf.where(is_bad, tf.ones_like(operand), operand))
        return tf.where(is_bad, tf.zeros_like(result), result)
    if bounds := bounds_of(formula, operand.dtype.name):
        return with_operand(tf.clip_by_value(operand, *bounds))
    if formula.family in FACTORIZATIONS:
        return with_operand(tf.linalg.set_diag(operand, tf.linalg.diag_part(operand) + JITTER))
    large = in_place_of_infinity(operand.dtype.name)
    is_like = [isinstance(one, tf.Tensor) and one.dtype == operand.dtype for one in arguments]
    return run(
        *(tf.clip_by_value(one, -large, large) if clips else one for one, clips in zip(arguments, is_like, strict=True))
    )
