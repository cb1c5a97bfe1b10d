"""The root `state`: a variable was bad as it was loaded or first set."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...dialects.code_owners import Owner
from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...store.index.sources import Frame
from ...store.index.stacks import Stack, owner_of
from ...store.model.refs import ExecutionRef
from ...structure.navigator import Navigator, Value
from ..explain.evidence import kinds_in
from ..explain.loop_growth import largest_inputs, peak_of
from ..explain.names import variable_name, variable_read_by
from ..propagation.ledger import Origin, OriginKind
from .hypotheses import Experiment, Fault, Hypothesis
from .libraries import library_call
from .operands import bad_operand
from .remedies import MendVariables

_HUGE = 1e4
_MOST_OPS_OF_A_MEAN = 8
_ROOTS = (Family.SQRT, Family.RSQRT)
_FIX = (
    "Give it finite values: load an earlier checkpoint, or mend what they are computed from. "
    "np.nan_to_num(values, posinf=0, neginf=0) will do for a few."
)


def is_in_state(fault: Fault) -> bool:
    return _bad_variable(fault) is not None


def state_hypotheses(fault: Fault) -> Iterator[Hypothesis]:
    if (found := _bad_variable(fault)) is None:
        yield from _finite_but_unfit(fault)
        return
    (origin, name), navigator = found, fault.navigator
    health = origin.argument or navigator.health(origin.value)
    count = health.bad_count if health else 0
    share = f", in {count:,} of its {health.size:,} elements," if health and count and health.size else ""
    explanation = f"The variable {name} held {kinds_in(origin.flags)}{share} as it was loaded or first set."
    is_computed = origin.kind == OriginKind.COMPUTED
    yield Hypothesis(
        kind="state",
        explanation=explanation + f" {fault.finding.explanation}" * is_computed,
        fix=(is_computed and fault.finding.suggestion) or _FIX,
        step=fault.finding.step,
        ref=origin.value.ref,
        frame=_setter(navigator.stack(origin.value.ref)),
        experiment=Experiment("state", "with those elements mended", MendVariables()),
    )


def _finite_but_unfit(fault: Fault) -> Iterator[Hypothesis]:
    """Before any update: a weight that is huge, or a statistic of a layer or an optimizer that is negative."""
    navigator, placed = fault.navigator, fault.placed
    if fault.finding.training_step or placed.origin.kind != OriginKind.COMPUTED:
        return
    read: Value | None
    if fault.is_about_size:
        *_, read = largest_inputs(navigator, placed.origin.value)
        what = f"values up to {peak_of(navigator, read):.3g}" * (peak_of(navigator, read) >= _HUGE)
    else:
        read, what = _negative_statistic(fault), "negative values"
    if read is not None and what and navigator.kind(read.ref).role is Role.READ:
        key = variable_read_by(navigator, read.ref)
        name = "a variable" if key is None else f"the variable {variable_name(navigator, key, read.ref)}"
        remedy = MendVariables(
            key if isinstance(key, int) else None, (-_HUGE, _HUGE) if fault.is_about_size else (0, math.inf)
        )
        yield Hypothesis(
            kind="state",
            experiment=Experiment("state/unfit", "with those elements mended", remedy),
            explanation=f"Before any training, {name} held {what}.",
            fix="Load a checkpoint from before it went wrong, or give it ordinary initial values.",
            step=fault.finding.step,
            ref=read.ref,
            frame=navigator.stack(read.ref).user_frame,
        )


def _negative_statistic(fault: Fault) -> Value | None:
    """What an optimizer's running mean began from, or else what a library took the root of."""
    operand = bad_operand(fault) if fault.evidence.nan else None
    if operand is None or operand.source is None:
        return None
    is_of_optimizer = fault.placed.phase == "update" and fault.evidence.family in _ROOTS
    if is_of_optimizer and (earlier := _earlier_mean(fault.navigator, operand.source)):
        return earlier
    return operand.source if _is_root_in_library(fault) else None


def _is_root_in_library(fault: Fault) -> bool:
    family = fault.evidence.family
    return family is Family.BATCH_NORM or (family in _ROOTS and library_call(fault, fault.placed.ref) is not None)


def _earlier_mean(navigator: Navigator, value: Value) -> Value | None:
    """If this is a running mean of terms that are not negative, the negative value that it began from."""
    has_added = False
    for _ in range(_MOST_OPS_OF_A_MEAN):
        kind = navigator.kind(value.ref)
        is_of_mean = kind.role in (Role.ADD, Role.MULTIPLY, Role.DIVIDE) or kind.only_copies
        inputs = navigator.inputs(value.ref) if is_of_mean and not navigator.is_backward(value.ref) else []
        healths = {one: health for one in inputs if one and (health := navigator.health(one))}
        negative = [one for one, health in healths.items() if (health.min or 0) < 0]
        if len(negative) != 1:
            break
        sizes = [health.size for health in healths.values()]
        has_added |= kind.role is Role.ADD and sizes == [sizes[0]] * 2  # Unlike an epsilon.
        (value,) = negative
    return value if has_added else None


def _setter(stack: Stack) -> Frame | None:
    """The line that called `set_weights`, and not the one that made the layer or the optimizer."""
    own = [frame for frame in stack.call_site if frame and owner_of(frame) == Owner.USER]
    return own[-1] if own and stack.sets_weights else stack.user_frame


def _bad_variable(fault: Fault) -> tuple[Origin, str] | None:
    navigator, origin, outcome = fault.navigator, fault.placed.origin, fault.placed.outcome
    if origin.converted is not None:  # An Inf in a variable passes for a mask, but a weight is none.
        origin = origin.converted
    if origin.variable is not None:
        is_bad = origin.kind == OriginKind.OUTSIDE or (
            origin.kind == OriginKind.CONSTANT and _is_trained(fault, origin)
        )
        return (origin, variable_name(navigator, origin.variable, origin.value.ref)) if is_bad else None
    if outcome.variable is None or not isinstance(outcome.at, ExecutionRef) or origin is not fault.placed.origin:
        return None
    is_set_up = fault.finding.stage is None and not fault.finding.training_step
    if navigator.stack(outcome.at).sets_weights and origin.kind == OriginKind.OUTSIDE:
        is_set_up = fault.finding.stage is None
    is_stored = navigator.kind(outcome.at).only_stores and not navigator.stack(outcome.at).in_metric
    return (origin, variable_name(navigator, outcome.variable, outcome.at)) if is_set_up and is_stored else None


def _is_trained(fault: Fault, origin: Origin) -> bool:
    navigator = fault.navigator
    call = navigator.call(fault.placed.origin.value.ref)
    top = None if call is None else navigator.top_graph(call)
    if call is None or top is None:
        users = navigator.recording.executions.consumers(origin.variable) if isinstance(origin.variable, int) else ()
        refs = (ExecutionRef(int(index)) for index in users)
        return any(navigator.kind(ref).variables_written and navigator.stack(ref).in_optimizer for ref in refs)
    writes = (op for graph in navigator.wiring.family(top) for op in navigator.wiring.writes(graph))
    handles = filter(None, (navigator.wiring.variable(op, 0) for op in writes if not op.kind.only_stores))
    return any(origin.variable in (handle, navigator.argument_id(call, handle)) for handle in handles)
