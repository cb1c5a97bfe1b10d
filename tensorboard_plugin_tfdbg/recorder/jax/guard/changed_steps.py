"""Evaluates a step with what a trial changes in its ops.

It has been differentiated already. So where the gradient of a changed op is not finite it becomes 0, as the gradient
of a clipped input is.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import jax.numpy as jnp
import numpy as np

from ....diagnosis.roots.remedies import KeepInDomain, ProgramChange, Widen
from ....dialects.formulas import Family
from ...guard.domains import FACTORIZATIONS, GIVE_ZERO, JITTER, bounds_of, in_place_of_infinity, is_meant
from ..instrument.evaluation import Arrays, Evaluation
from ..instrument.stepwise import ours
from ..internals import Run
from ..programs import Program
from ..tracing.bodies import Node, Value

_NARROW = ("float16", "bfloat16")


@functools.lru_cache(maxsize=8)
def changed_step(program: Program, change: ProgramChange) -> Run:
    _ = program.graph
    evaluation: Evaluation
    if isinstance(change, Widen):
        evaluation = _Widened(change)
        return ours(lambda *arguments: evaluation.results(program.body, list(map(_wide, arguments))))
    if not isinstance(change, KeepInDomain):
        raise NotImplementedError("the gradient of another activation cannot be had from a jaxpr")
    chosen = {node for node in program.body.all_nodes() if _is_chosen(node, change)}
    if not chosen:
        raise NotImplementedError("the op is not part of the step")
    # A library may put NaN in place of such an op's result, as `var` does.
    users = (user for node in chosen for user in node.outputs[0].users)
    evaluation = _InDomain(chosen, {one for one in users if any(math.isnan(value.number or 0) for value in one.inputs)})
    return ours(lambda *arguments: evaluation.results(program.body, arguments))


def _is_chosen(node: Node, change: KeepInDomain) -> bool:
    is_real = bool(node.outputs) and node.outputs[0].is_float and node.outputs[0].aval.dtype.kind != "c"
    is_own = node.forward in (None, node) and not node.bodies
    return is_real and is_own and node.op is not None and is_meant(change, node.type, node.kind, node.op.frames)


class _InDomain(Evaluation):
    def __init__(self, chosen: set[Node], fillers: set[Node]) -> None:
        super().__init__(is_repeat=True)
        self._chosen, self._fillers = chosen, fillers

    def apply(self, node: Node, inputs: Arrays) -> Arrays:
        if node not in self._chosen:
            is_mended = node.forward in self._chosen or node in self._fillers
            return list(map(_finite_or_zero, node.apply(inputs))) if is_mended else node.apply(inputs)
        formula, dtype, inputs = node.kind.formula, node.outputs[0].aval.dtype, list(inputs)
        if bounds := bounds_of(formula, dtype.name):
            inputs[formula.operand] = jnp.clip(inputs[formula.operand], *bounds)
        elif formula.family in (*GIVE_ZERO, Family.LOOKUP):
            return list(map(_finite_or_zero, node.apply(inputs)))
        elif formula.family in FACTORIZATIONS:
            inputs[0] = inputs[0] + JITTER * jnp.eye(inputs[0].shape[-2], inputs[0].shape[-1], dtype=dtype)
        else:  # It took a deliberate Inf.
            huge = in_place_of_infinity(dtype.name)
            inputs = [
                jnp.clip(one, -huge, huge) if value.is_float else one
                for value, one in zip(node.inputs, inputs, strict=True)
            ]
        return node.apply(inputs)


def _finite_or_zero(array: Any) -> Any:
    return jnp.where(jnp.isfinite(array), array, 0) if jnp.issubdtype(array.dtype, jnp.floating) else array


class _Widened(Evaluation):
    def __init__(self, change: Widen) -> None:
        super().__init__(is_repeat=True)
        self._restores_bounds = change.restores_bounds

    def apply(self, node: Node, inputs: Arrays) -> Arrays:
        inputs = [self._unrounded(value, node, one) for value, one in zip(node.inputs, inputs, strict=True)]
        has_functions = any("jaxpr" in name and one is not None for name, one in node.params.items())
        if (
            has_functions or node.type == "bitcast_convert_type"
        ):  # It depends on the very dtypes that it was traced with.
            given = [
                jnp.astype(one, value.aval.dtype) if _is_narrow(value.aval) else one
                for value, one in zip(node.inputs, inputs, strict=True)
            ]
            return list(map(_wide, node.apply(given)))
        dtypes = {
            name: np.dtype(np.float32) for name, one in node.params.items() if getattr(one, "name", "") in _NARROW
        }
        return node.apply(inputs, **dtypes)

    def constant(self, value: Value, user: Node | None) -> Any:
        if not _is_narrow(value.aval):
            return value.constant
        wide = np.asarray(value.constant, np.float32)
        return np.where(np.isinf(wide), np.copysign(np.float32(1e9), wide), wide)

    def _unrounded(self, value: Value, user: Node, array: Any) -> Any:
        """A Python number was rounded as it was traced. Nobody means to add 0, so that was an epsilon, and so on."""
        if not _is_narrow(value.aval) or value.constant is None or user.forward is not None:
            return array
        if value.number == 0 and (user.type == "add" or (user.type == "relu" and self._restores_bounds)):
            return np.float32(1e-8)
        return np.float32(1 - 1e-7) if value.number == 1 and user.type == "min" and self._restores_bounds else array


def _is_narrow(holder: Any) -> bool:
    return getattr(getattr(holder, "dtype", None), "name", "") in _NARROW


def _wide(array: Any) -> Any:
    return array.astype(jnp.float32) if _is_narrow(array) else array
