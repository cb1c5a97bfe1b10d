"""The root `formula`: the op fails on values that the program may rightly produce."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...store.index.stacks import LAYER_FRAME
from ...store.model.refs import Ref
from ..explain.names import short_place
from ..explain.origins import ancestors
from ..phrases import joined
from ..propagation.ledger import OriginKind
from . import edits
from .hypotheses import Experiment, Fault, Hypothesis, Support
from .learning_rate import is_blown_up
from .libraries import library_call
from .operands import bad_operand
from .remedies import BoundActivation, KeepInDomain, OpsOfLine
from .statements import Edit

_OF_OTHER_ROOTS = ("label_out_of_range", "index_out_of_range", "ctc_no_alignment", "loss_scale_never_settles")
_NEAR = 24  # Ops.
_NEED_A_POSITIVE = ("log_of_negative", "sqrt_of_negative", "pow_out_of_domain")


def formula_hypotheses(fault: Fault) -> Iterator[Hypothesis]:
    placed, cause = fault.placed, fault.finding.cause
    if placed.origin.kind not in (OriginKind.COMPUTED, OriginKind.CONVERTED) or placed.phase == "input":
        return
    if cause == "unexplained" or cause in _OF_OTHER_ROOTS:
        return
    if cause == "optimizer_state" and fault.evidence.dtype is None:  # It may as well be float16.
        return
    if fault.is_about_size:
        yield from filter(None, [_of_loop(fault)])
        return
    root = _root_in_divisor(fault)
    special = _of_epsilon(fault) or _of_mask(fault) or _of_producer(fault) or (root and _of_root(fault, root))
    own = special or _of_library(fault) or _of_op(fault)
    own = replace(own, support=Support.POSSIBLE) if is_blown_up(fault) else own
    ops = tuple(filter(None, (_ops_like(fault, ref) for ref in (placed.ref, root) if ref)))
    if not ops or fault.evidence.family is Family.UPDATE_RULE:
        yield own
        return
    names = joined([one.op_type for one in ops])
    experiment = Experiment(
        "formula/op", f"with {names} kept in {'its' if len(ops) == 1 else 'their'} domain", KeepInDomain(ops)
    )
    yield replace(own if special else _with_other_divisions(fault, own), experiment=experiment)
    if placed.frame is not None and (function := placed.frame.function).isidentifier():
        condition = f"with every op of {function} kept in its domain"
        yield replace(
            own,
            support=Support.POSSIBLE,
            fix=f"{own.fix} Guard the other divisions, logs and roots in {function} too, which fail next.",
            experiment=Experiment("formula/function", condition, KeepInDomain(ops, function)),
        )


def _ops_like(fault: Fault, ref: Ref) -> OpsOfLine | None:
    frame, op_type = fault.navigator.stack(ref).user_frame, fault.navigator.op_type(ref)
    return OpsOfLine(op_type, frame.source.path, frame.line) if frame and frame.source and op_type else None


def _hypothesis(fault: Fault, fix: str, edit: Edit | None, more: str = "", at: Ref | None = None) -> Hypothesis:
    """`more` follows the finding's own explanation, and `at` is the op whose line is to be edited."""
    return Hypothesis(
        kind="formula",
        explanation=f"{fault.finding.explanation} {more}".strip(),
        fix=fix,
        step=fault.finding.step,
        ref=at or fault.placed.ref,
        frame=fault.placed.frame if at is None else fault.navigator.stack(at).user_frame,
        edit=edit,
    )


def _of_op(fault: Fault) -> Hypothesis:
    navigator, operand, cause = fault.navigator, bad_operand(fault), fault.finding.cause
    fix, edit, more = fault.finding.suggestion or "", edits.guarded_op(fault), ""
    source = operand.source.ref if operand and operand.source and not operand.is_data else None
    if (
        fault.evidence.squashed_by is None
        and source
        and (place := short_place(navigator, source)) not in (None, short_place(navigator, fault.placed.ref))
    ):
        maker = "a variable" if navigator.kind(source).role is Role.READ else navigator.op_type(source)
        more = f"That input comes from {maker} at {place}."
    if cause == "log_of_zero" and source and _is_sum_of_exponentials(fault, source):
        fix = "Add up the terms as logarithms, with {logsumexp}. A floor under the log would leave no gradient."
        return _hypothesis(
            fault, fault.evidence.advice.fill(fix), None, "That input adds up exponentials, which underflow easily."
        )
    if cause in ("gradient_at_zero", "rsqrt_of_zero") and edits.is_of_a_sum(fault):
        fix = fault.evidence.advice.fill("Keep the input above 0 with {maximum}. An epsilon that is added can be lost.")
    elif edit and cause == "where_gradient":
        fix = f"Guard the op itself, so that there is nothing bad to discard. Or else {fix[0].lower()}{fix[1:]}"
    elif edit and cause == "log_of_zero" and fault.evidence.squashed_by:
        fix = f"Keep the input of the log above 0. The stable form is better still: {fix[0].lower()}{fix[1:]}"
    return _hypothesis(fault, fix, edit, more)


def _is_sum_of_exponentials(fault: Fault, source: Ref) -> bool:
    navigator, pending = fault.navigator, [source]
    for ref in pending:
        kind = navigator.kind(ref)
        if kind.role is Role.EXP:
            return navigator.kind(source).role is Role.TOTAL
        is_product = kind.formula.family in (Family.PRODUCT, Family.MULTIPLY, Family.DIVIDE)
        if (is_product or kind.role is Role.TOTAL) and len(pending) < _NEAR:
            pending += [one.ref for one in navigator.inputs(ref) if one]
    return False


def _with_other_divisions(fault: Fault, own: Hypothesis) -> Hypothesis:
    """A 0 that one division met is apt to reach others, as in a precision, a recall and an F1 score."""
    function, lines = fault.statement.other_divisions()
    if fault.evidence.family is not Family.DIVIDE or not lines:
        return own
    where = f"line{'s' * (len(lines) > 1)} {joined(list(map(str, lines)))}"
    return replace(own, fix=f"{own.fix} Do the same on {where} of {function}, which may meet a 0 too.")


def _of_epsilon(fault: Fault) -> Hypothesis | None:
    edit = edits.restored_epsilon(fault)
    if edit is None and fault.finding.cause != "optimizer_state":
        return None
    return _hypothesis(fault, f"Use an epsilon above 0, such as {fault.epsilons.least}.", edit)


def _of_mask(fault: Fault) -> Hypothesis | None:
    """The line to edit is the one that wrote the Inf."""
    if (converted := fault.placed.origin.converted) is None or fault.finding.cause == "infinity_in_total":
        return None
    at, large = converted.value.ref, "1e4" if fault.evidence.half else "1e9"
    edit = edits.without_infinity(fault.statement_at(fault.navigator.stack(at).user_frame), large)
    return edit and _hypothesis(fault, f"Use a large finite number, such as {large}, in place of Inf.", edit, at=at)


def _of_producer(fault: Fault) -> Hypothesis | None:
    """A linear layer gives what has to be positive, such as a scale or a rate."""
    navigator, operand = fault.navigator, bad_operand(fault)
    if fault.finding.cause not in _NEED_A_POSITIVE or operand is None or operand.source is None:
        return None
    source = operand.source.ref
    before = (one.ref for one in navigator.inputs(source) if one and navigator.kind(source).is_affine)
    if not any(navigator.kind(ref).is_linear_map for ref in (source, *before)):
        return None
    at = operand.part_taken_by or source
    frame, called = navigator.stack(at).user_frame, library_call(fault, fault.placed.ref)
    statement, taker = fault.statement_at(frame), f"{called or fault.evidence.op}"
    if called and statement.assigned_name in {getattr(one, "id", "") for one in fault.statement.nodes()}:
        taker = f"{called}, which takes them as {statement.assigned_name},"
    explanation = (
        f"The linear layer at {short_place(navigator, source)} can give negative results, and {taker} needs them "
        f"positive at {short_place(navigator, fault.placed.ref)}. {fault.finding.explanation}"
    )
    if frame is not None and frame.function.startswith(LAYER_FRAME) and operand.part_taken_by is None:
        fix, edit = 'Give that layer activation="softplus".', edits.with_softplus_activation(statement)
    else:
        fix = fault.evidence.advice.fill("Pass those results through {softplus} before any use.")
        edit = None if frame == fault.placed.frame else edits.through_softplus(statement)
    return replace(_hypothesis(fault, fix, edit, at=at), explanation=explanation)


def _root_in_divisor(fault: Fault) -> Ref | None:
    """A norm or a deviation of 0, whose gradient fails too once the division is safe."""
    navigator = fault.navigator
    pending = navigator.inputs(fault.placed.ref)[-1:] if fault.evidence.family is Family.DIVIDE else []
    for value in filter(None, pending):
        kind, health = navigator.kind(value.ref), navigator.health(value)
        if health is not None and not health.has_zero:
            continue
        if kind.formula.family in (Family.SQRT, Family.NORM):
            return value.ref
        if (kind.role is Role.MULTIPLY or (kind.only_copies and not kind.picks_by_value)) and len(pending) < _NEAR:
            pending += navigator.inputs(value.ref)
    return None


def _of_root(fault: Fault, root: Ref) -> Hypothesis:
    statement, called = fault.statement_at(fault.navigator.stack(root).user_frame), library_call(fault, root)
    fix = "Put a small epsilon under that root. A safe division alone would leave its gradient NaN."
    edit = None if called else edits.with_epsilon(statement, Family.SQRT, fault.epsilons.epsilon)
    if known := fault.evidence.advice.inside_library.get(called or ""):
        fix, edit = known.fix, edits.rewritten_calls(statement, called or "", known.rewrite, fault.epsilons)
    more = f"The divisor comes from {called or 'the root'} at {short_place(fault.navigator, root)}."
    return _hypothesis(fault, fix, edit, more, root)


def _of_library(fault: Fault) -> Hypothesis | None:
    navigator, advice = fault.navigator, fault.evidence.advice
    if (called := library_call(fault, fault.placed.ref)) is None:
        return None
    more, operand = f"That op lies inside {called}.", bad_operand(fault)
    if known := advice.inside_library.get(called):
        edit = edits.rewritten_calls(fault.statement, called, known.rewrite, fault.epsilons)
        return _hypothesis(fault, known.fix, edit, more)
    source = operand.source.ref if operand and operand.source and not operand.is_data else None
    if source is not None and (frame := navigator.stack(source).user_frame) != fault.placed.frame:
        name = fault.statement_at(frame).assigned_name
        more += f" It takes {name or 'the result'} from {short_place(navigator, source)}."
        safe = "{clip}(x, -1 + {margin}, 1 - {margin})" if fault.evidence.formula.domain else "{maximum}(x, {least})"
        fix = advice.fill(f"Keep that argument in range, as in {safe}.", fault.evidence.dtype)
        return _hypothesis(fault, fix, None, more, source)
    fix = f"No argument reaches that op, so write out the formula of {called} yourself. {fault.finding.suggestion}"
    return _hypothesis(fault, fix, None, more)


def _of_loop(fault: Fault) -> Hypothesis | None:
    """A value that is multiplied again and again within one step."""
    navigator, growth = fault.navigator, fault.placed.loop_growth
    near = [growth.ref, *ancestors(navigator, growth.ref)] if growth else []
    in_loop = (ref for ref in near if navigator.iteration(ref) is not None)
    if growth and (relu := next((ref for ref in in_loop if navigator.kind(ref).is_rectifier), None)):
        edit = edits.with_tanh(fault.statement_at(navigator.stack(relu).user_frame))
        return replace(
            _hypothesis(fault, "Use tanh as that layer's activation.", edit, at=relu),
            explanation=f"With relu as its activation, the state of a recurrent layer has no bound. {growth.sentence}",
            experiment=Experiment("formula/tanh", "with tanh for relu", BoundActivation()),
        )
    if fault.finding.cause == "overflow" and (growth or fault.evidence.family is Family.PRODUCT):
        fix = "Add up logarithms in place of the product, or rescale the running value in each iteration."
        return _hypothesis(fault, fix, None, at=growth.ref if growth else None)
    return None
