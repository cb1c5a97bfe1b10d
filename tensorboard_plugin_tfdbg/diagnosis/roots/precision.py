"""The root `precision`: ordinary values do not fit a narrow dtype."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...formats.tensors import LARGEST
from ...store.model.refs import Ref
from ...structure.navigator import Navigator
from ..explain.origins import ancestors
from ..propagation.ledger import OriginKind
from .anomalies import anomalies_of, knows_data
from .edits import restored_epsilon
from .hypotheses import Experiment, Fault, Hypothesis, Support
from .libraries import library_call
from .remedies import Widen
from .statements import Edit, number_in

_AT_A_POLE = ("log_of_zero", "zero_over_zero", "division_by_zero", "rsqrt_of_zero", "gradient_at_zero")
_ROUND_TO_A_POLE = (Family.SOFTMAX, Family.SIGMOID, Family.EXP, Family.POWER)
_SMALL = 1e-2
_FLOAT32 = "Compute this in float32: {input_in_float32}."


def precision_hypotheses(fault: Fault) -> Iterator[Hypothesis]:
    placed, evidence, cause = fault.placed, fault.evidence, fault.finding.cause
    if not fault.is_narrow or placed.origin.kind not in (OriginKind.COMPUTED, OriginKind.CONVERTED):
        return
    ref, frame, edit, fix, is_likely = placed.ref, placed.frame, None, evidence.advice.fill(_FLOAT32), False
    explanation = f"{evidence.subject} fails in {evidence.dtype}, and not in float32."
    if placed.origin.converted is not None:
        at = placed.origin.converted.value.ref
        statement = fault.statement_at(fault.navigator.stack(at).user_frame)
        huge = [one for one in statement.nodes() if (number_in(one) or 0) > LARGEST[evidence.dtype or ""]]
        if not huge:
            return
        ref, frame, is_likely = at, fault.navigator.stack(at).user_frame, True
        explanation = f"A number on this line is too large for {evidence.dtype}, and becomes Inf."
        fix = "Use a number that fits, such as 1e4."
        edit = statement.changed((one for one in huge if isinstance(one, ast.expr)), lambda _: "1e4")
    elif evidence.scale_rise:
        explanation, fix, is_likely = fault.finding.explanation, fault.finding.suggestion or fix, True
    elif cause in ("half_precision_overflow", "overflow") and evidence.half:
        is_likely = knows_data(fault)
        is_ordinary = is_likely and not anomalies_of(fault)
        explanation = fault.finding.explanation + " Nothing unusual was found in the data." * is_ordinary
        edit = _total_in_float32(fault)
    elif cause == "exp_overflow" and evidence.half:
        largest = evidence.inputs[0].max if evidence.inputs and evidence.inputs[0] else None
        explanation = (
            f"The input of {evidence.op} passed 11.1, which is all that float16 allows. In float32 it is 88.7."
        )
        is_likely = largest is not None and largest < 88
    elif cause == "optimizer_state" or (cause in _AT_A_POLE and _was_rounded(fault)):
        edit, is_likely = restored_epsilon(fault), True
        explanation = (
            f"{evidence.subject} met a 0 in {evidence.dtype}, which rounds away small values and an epsilon"
            + (": the smallest that it holds is 6e-8." if evidence.half else " beside 1: it has only 3 digits.")
        )
        if edit is not None:
            fix = f"Use an epsilon that {evidence.dtype} can hold, such as 1e-4."
        elif cause == "optimizer_state":
            fix = evidence.advice.fill("Keep the weights and the optimizer's state in float32: {mixed_precision}.")
    yield Hypothesis(
        kind="precision",
        support=Support.LIKELY if is_likely else Support.POSSIBLE,
        explanation=explanation,
        fix=fix,
        step=fault.finding.step,
        ref=ref,
        frame=frame,
        edit=edit,
        experiment=Experiment("precision", "in float32", Widen(_lost_a_bound(fault))),
    )


def _near_operand(fault: Fault) -> list[Ref]:
    inputs = fault.navigator.inputs(fault.placed.ref)
    operand = inputs[fault.evidence.formula.operand] if inputs else None
    return [operand.ref, *ancestors(fault.navigator, operand.ref, only_nearby=True)] if operand else []


def _has_constant(navigator: Navigator, ref: Ref) -> bool:
    return any(one and navigator.kind(one.ref).role is Role.CONSTANT for one in navigator.inputs(ref))


def _lost_a_bound(fault: Fault) -> bool:
    """Whether the operand was to be kept an epsilon away from the pole, unlike by maximum(x, 0)."""
    navigator = fault.navigator
    for ref in (
        one for one in _near_operand(fault) if navigator.kind(one).picks_by_value and _has_constant(navigator, one)
    ):
        statement = fault.statement_at(navigator.stack(ref).user_frame)
        numbers = (number_in(statement.definition(one)) for one in statement.nodes() if isinstance(one, ast.expr))
        is_in_library = library_call(fault, ref) is not None
        if is_in_library or statement.calls(["epsilon"]) or any(0 < (number or 0) < _SMALL for number in numbers):
            return True
    return False


def _was_rounded(fault: Fault) -> bool:
    """Whether the operand comes from an op that gives 0 only by rounding, or had an epsilon that was to prevent it."""
    navigator = fault.navigator
    for ref in _near_operand(fault):
        kind = navigator.kind(ref)
        family = navigator.stack(ref).formula_around or kind.formula.family
        if family in _ROUND_TO_A_POLE or (kind.role is Role.ADD and _has_constant(navigator, ref)):
            return True
    return _lost_a_bound(fault) or restored_epsilon(fault) is not None


def _total_in_float32(fault: Fault) -> Edit | None:
    """Only where its result is cast anyway, so that no other op meets a dtype that it does not expect."""
    navigator, statement = fault.navigator, fault.statement
    consumers = [one for one in navigator.consumers(fault.placed.ref) if not navigator.is_backward(one)]
    if fault.evidence.kind.role is not Role.TOTAL or {navigator.kind(one).role for one in consumers} != {Role.CAST}:
        return None
    calls = statement.calls(("sum", "mean", "reduce_sum", "reduce_mean"))
    arguments = [call.args[0] for call in calls if call.args and len(calls) == 1]
    return statement.changed(arguments, lambda one: f'{{{{cast}}}}({statement.text(one)}, "float32")')
