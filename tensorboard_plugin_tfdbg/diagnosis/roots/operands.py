"""Follows the operand that an op could not take back to what produced it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...formats.health import Health
from ...store.model.refs import ExecutionRef, Ref
from ...structure.navigator import Navigator, Value
from .hypotheses import Fault

_MOST_HOPS = 32
_KEEP_A_FAULT = (Role.CAST, Role.ADD, Role.MULTIPLY, Role.DIVIDE)  # With a constant, such as an epsilon or a scale.


class Operand(NamedTuple):
    source: Value | None  # None if it came straight from Python.
    health: Health | None  # As the op took it.
    is_data: bool
    part_taken_by: Ref | None  # If the op has only a part of the source's result.


def out_of_domain(fault: Fault) -> Callable[[float, float], bool] | None:
    """Tells by their extremes whether some values are ones that the op could not take."""
    evidence, pole = fault.evidence, fault.evidence.formula.pole
    if evidence.formula.domain:
        takes = evidence.formula.takes
        return None if evidence.only_in_gradient else lambda low, high: not (takes(low) and takes(high))
    if (
        evidence.family in (Family.LOG, Family.SQRT, Family.RSQRT, Family.POWER, Family.BATCH_NORM)
        and not evidence.only_in_gradient
    ):
        return (lambda low, high: low < pole) if evidence.nan else (lambda low, high: low <= pole)
    if evidence.family in (Family.DIVIDE, Family.RECIPROCAL) and not evidence.only_in_gradient:
        return lambda low, high: low <= 0 <= high
    return None


def bad_operand(fault: Fault) -> Operand | None:
    navigator, is_bad, ref = fault.navigator, out_of_domain(fault), fault.placed.ref
    position, inputs = fault.evidence.formula.operand, navigator.inputs(ref)
    if is_bad is None or not inputs or fault.evidence.fused_with:
        return None
    value, part_taken_by = inputs[position], None
    taken = navigator.health(value)
    for _ in range(_MOST_HOPS):
        if value is None or is_data(navigator, value.ref):
            return Operand(value, taken, value is not None or isinstance(ref, ExecutionRef), part_taken_by)
        if (earlier := _same_fault_before(navigator, value, is_bad)) is None:
            break
        own, theirs = navigator.health(value), navigator.health(earlier)
        if own and theirs and own.size and theirs.size and own.size < theirs.size:
            part_taken_by = part_taken_by or value.ref
        ref, value = value.ref, earlier
    health = navigator.health(value)
    is_whole = taken is not None and health is not None and taken.size == health.size
    return Operand(value, taken, False, None if is_whole else part_taken_by)


def is_from_data_alone(navigator: Navigator, ref: Ref) -> bool:
    """Whether data goes into it, and no variable, so that training has no say in it."""
    pending, has_data = [ref], False
    for one in pending:
        if is_data(navigator, one):
            has_data = True
        elif navigator.kind(one).role is Role.READ or len(pending) > _MOST_HOPS:
            return False
        elif navigator.kind(one).role is not Role.CONSTANT:
            inputs = [*_all_inputs(navigator, one), *filter(None, [navigator.passed_to(one)])]
            if not inputs:
                return False
            pending += [value.ref for value in inputs if value.ref not in pending]
    return has_data


def is_data(navigator: Navigator, ref: Ref) -> bool:
    op, kind = navigator.op(ref), navigator.kind(ref)
    is_argument = op is not None and kind.role is Role.PLACEHOLDER and navigator.wiring.owner(op.graph) is None
    return kind.gives_batch or (is_argument and _is_given(navigator, navigator.passed_to(ref)))


def _is_given(navigator: Navigator, argument: Value | None) -> bool:
    """Rather than computed by another function, or from other tensors."""
    if argument is None:
        return True
    kind = navigator.kind(argument.ref)
    return kind.is_entry or (kind.only_copies and navigator.call(argument.ref) is None)


def _same_fault_before(navigator: Navigator, value: Value, is_bad: Callable[[float, float], bool]) -> Value | None:
    """The one input whose values this op only hands on."""
    kind = navigator.kind(value.ref)
    if kind.role is Role.PLACEHOLDER:
        return navigator.passed_to(value.ref)
    if not (kind.only_copies or kind.role in _KEEP_A_FAULT) or kind.picks_by_value or kind.runs_graphs:
        return None
    inputs = [one for one in _all_inputs(navigator, value.ref) if navigator.kind(one.ref).role is not Role.CONSTANT]
    if not kind.only_copies and len(inputs) != 1:
        return None
    own, ranges = _extremes(navigator.health(value)), [_extremes(navigator.health(one)) for one in inputs]
    suspects = [one for one, theirs in zip(inputs, ranges, strict=True) if theirs is None or is_bad(*theirs)]
    alike = [one for one, theirs in zip(inputs, ranges, strict=True) if own and theirs == own]
    found = alike or suspects
    return found[0] if len(found) == 1 and (kind.only_copies or kind.role is Role.CAST or ranges[0]) else None


def _all_inputs(navigator: Navigator, ref: Ref) -> list[Value]:
    """Each part of an input that was put together from several, too."""
    op = navigator.op(ref)
    if op is None or isinstance(ref, ExecutionRef):
        inputs = navigator.inputs(ref)
        return list(filter(None, (inputs[position] for position in navigator.kind(ref).value_inputs(len(inputs)))))
    producers = (one for _, found in navigator.dataflow.of_inputs(op, 0) for one in found)
    return list(dict.fromkeys(filter(None, (navigator.value_behind(ref, (one,)) for one in producers))))


def _extremes(health: Health | None) -> tuple[float, float] | None:
    return None if health is None or health.min is None or health.max is None else (health.min, health.max)
