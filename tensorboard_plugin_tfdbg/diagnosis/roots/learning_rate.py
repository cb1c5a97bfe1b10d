"""The root `learning_rate`: the data is sound, and the updates are too large."""

from __future__ import annotations

import ast
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from ...dialects.kinds import OpKind
from ...dialects.ops import Graph
from ...store.index.stacks import OPTIMIZER_FRAME, Stack
from ...store.model.calls import NO_EXECUTION
from ...store.model.refs import ExecutionRef, OpRef, Ref
from ...structure.navigator import Navigator
from ..propagation.ledger import OriginKind
from .hypotheses import Experiment, Fault, Hypothesis, Support
from .remedies import ScaleUpdates
from .statements import Edit, Statement, called_name, number_in

_Op = TypeVar("_Op")
_EAGER_OPS_SEARCHED = 5000
_SLACK = 1.001  # A rate of 0.01 is a little less in float32.
_FAR_ABOVE_DEFAULT = 29.0
_EARLY = 20  # Steps. A rate that was healthy for longer is not far too high.
_DIVISORS = (10, 100, 1000, 100_000)
_TAKES_A_RATE = re.compile(r"SGD|Ada[mgdf]|RMSprop|Nadam|Ftrl|Lion|Lamb$|Muon|Optimizer$")
_SUDDEN, _STEPS_BEFORE_ONSET = 1.9, 8  # A rate counts as raised if it grew so much in one step, so soon before.


class Raise(NamedTuple):
    step: int
    before: float
    after: float


def raise_of_rate(fault: Fault) -> Raise | None:
    rates = fault.inputs.rate.by_step if fault.inputs and fault.inputs.rate else ()
    raises = (Raise(step, before, after) for (_, before), (step, after) in itertools.pairwise(rates))
    since = fault.onset - _STEPS_BEFORE_ONSET
    # A warm-up doubles the rate in its first steps.
    sudden = (one for one in raises if one.after >= _SUDDEN * one.before > 0 and one.step >= max(since, 3))
    return next(sudden, None)


def is_far_too_high(fault: Fault) -> bool:
    rate = fault.inputs.rate if fault.inputs else None
    return rate is not None and rate.default is not None and rate.by_step[-1][1] >= _FAR_ABOVE_DEFAULT * rate.default


def is_blown_up(fault: Fault) -> bool:
    """Whether an overflow follows hard on the first updates at such a rate, too soon for growth to show."""
    is_overflow = fault.is_about_size or fault.finding.cause == "exp_overflow"
    return is_overflow and 0 < (fault.finding.step or 0) <= _EARLY and is_far_too_high(fault)


def learning_rate_hypotheses(fault: Fault) -> Iterator[Hypothesis]:
    finding = fault.finding
    if fault.placed.origin.kind != OriginKind.COMPUTED or fault.placed.in_dataset or not finding.step:
        return
    if finding.stage == "validation" or (update := _update(fault)) is None:
        return
    frame, raised = fault.navigator.stack(update).user_frame, raise_of_rate(fault)
    known = fault.inputs.rate if fault.inputs else None
    rate = max([one for step, one in known.by_step if step >= fault.onset] or known.by_step[-1][1:]) if known else 0
    support = Support.POSSIBLE if fault.is_about_size or is_far_too_high(fault) else Support.CONTRAST
    support = Support.LIKELY if finding.cause == "divergence" or is_blown_up(fault) else support
    divisors = _divisors(rate, known.default if known and fault.onset <= _EARLY else None, raised)
    statement = fault.statement_at(frame)
    stack = fault.navigator.stack(update)
    if not (known or stack.in_optimizer or _made_optimizer(stack) or _subtracts(statement)):
        support = min(support, Support.POSSIBLE)  # To climb the gradient by mistake diverges at any rate.
    for rank, divisor in enumerate(divisors[: 1 if support == Support.CONTRAST else None]):
        lower = f"{divisor:,.0f} times lower"
        yield Hypothesis(
            kind="learning_rate",
            support=min(support, Support.POSSIBLE) if rank else support,
            explanation=_explanation(fault, rate, raised),
            fix=f"Keep the learning rate at {_rounded_down(rate / divisor)} or less."
            if rate
            else f"Make the learning rate {lower}.",
            step=raised.step if raised else fault.onset,
            ref=update,
            frame=frame,
            edit=_edit(statement, rate, divisor),
            experiment=Experiment(f"learning_rate/{rank}", f"with a rate {lower}", ScaleUpdates(1 / divisor)),
        )


def _explanation(fault: Fault, rate: float, raised: Raise | None) -> str:
    sentence = f"The updates are too large{f' at a learning rate of {rate:.3g}' if rate else ''}."
    if raised:
        sentence = f"The learning rate was raised from {raised.before:.3g} to {raised.after:.3g}"
        sentence += f" in {fault.when(raised.step)}."
    if (growth := fault.finding.growth) is None:
        return sentence
    return f"{sentence} Values grew from {fault.when(growth.step)} on, to {growth.magnitude_after:.3g} and beyond."


def _divisors(rate: float, default: float | None, raised: Raise | None) -> list[float]:
    """The first leads back to the rate that was healthy, or else to the optimizer's own default."""
    first = raised.after / raised.before if raised else max(_DIVISORS[0], rate / default if default else 0)
    return [first, *(divisor for divisor in _DIVISORS if divisor >= 3 * first)]


def _rounded_down(rate: float) -> str:
    """To one digit, and never above what a trial has tried."""
    unit = 10.0 ** math.floor(math.log10(rate * _SLACK))
    return f"{math.floor(rate * _SLACK / unit) * unit:.1g}"


def _update(fault: Fault) -> Ref | None:
    """An op whose line is the one that made the optimizer, or else one that writes a weight."""
    navigator, made_at, recording = fault.navigator, fault.placed.origin.value.ref, fault.navigator.recording
    if isinstance(made_at, ExecutionRef):
        earlier = map(ExecutionRef, range(made_at.index, max(-1, made_at.index - _EAGER_OPS_SEARCHED), -1))
        refs = [*(value.ref for value in fault.placed.values), *filter(None, fault.placed.tally.variables.values())]
        stacks = {ref: (navigator.stack(ref), navigator.kind(ref)) for ref in (*refs, *earlier)}
        return _telling(stacks.items())
    op, call = navigator.op(made_at), navigator.call(made_at)
    top = (navigator.top_graph(call) if call is not None else None) or (op.graph.nesting()[0] if op else None)
    ops = [op for graph in (navigator.wiring.family(top) if top else ()) for op in reversed(graph.ops)]
    found = _telling((op, (recording.stacks[op.stack], op.kind)) for op in ops)
    return _update_before(navigator, call) if found is None else navigator.beside(made_at, found)


def _update_before(navigator: Navigator, call: int | None) -> Ref | None:
    """For a call that only takes the gradient, among the eager ops and the calls before it."""
    recording, found = navigator.recording, dict[Ref, tuple[Stack, OpKind]]()
    last, graphs = NO_EXECUTION if call is None else int(recording.calls.execution[call]), set[Graph | None]()
    for ref in map(ExecutionRef, range(last - 1, max(-1, last - _EAGER_OPS_SEARCHED), -1)):
        if (graph := recording.called_graph(ref.index)) is None:
            found[ref] = navigator.stack(ref), navigator.kind(ref)
        elif graph not in graphs:
            graphs.add(graph)
            found.update({OpRef(op.number, ref): (recording.stacks[op.stack], op.kind) for op in reversed(graph.ops)})
    return _telling((ref, pair) for ref, pair in found.items() if not pair[1].only_stores)


def _telling(ops: Iterable[tuple[_Op, tuple[Stack, OpKind]]]) -> _Op | None:
    write = None
    for op, (stack, kind) in ops:
        if _made_optimizer(stack):
            return op
        if write is None and kind.variables_written and not (stack.in_metric or stack.sets_weights):
            write = op
    return write


def _made_optimizer(stack: Stack) -> bool:
    return stack.user_frame is not None and stack.user_frame.function.startswith(OPTIMIZER_FRAME)


def _subtracts(statement: Statement) -> bool:
    by_call = any("sub" in called_name(call) for call in statement.calls())
    return by_call or any(isinstance(node, ast.Sub | ast.USub) for node in statement.nodes())


def _edit(statement: Statement, rate: float, divisor: float) -> Edit | None:
    """Of the number that is the rate or, if that is not known, of the one factor of a hand-written update."""
    optimizers = [call for call in statement.calls(anywhere=True) if _TAKES_A_RATE.search(called_name(call))]
    optimizers = [call for call in optimizers if call in statement.calls()] or optimizers * (len(optimizers) == 1)
    given = [one.value for call in optimizers for one in call.keywords if one.arg in ("learning_rate", "lr")]
    given += [call.args[0] for call in optimizers if call.args]
    factors = [side for product in statement.operations(ast.Mult) for side in (product.left, product.right)]
    values = set(map(statement.definition, given or factors * (not rate)))
    for schedule in [one for one in values if isinstance(one, ast.Call) and rate]:
        values.update(
            map(statement.definition, (one for one in statement.nodes(schedule) if isinstance(one, ast.expr)))
        )
    numbers = [
        one for one in values if (number := number_in(one)) and math.isclose(number, rate or number, rel_tol=1e-3)
    ]
    return statement.changed(numbers * (len(numbers) == 1), lambda one: _rounded_down((number_in(one) or 0) / divisor))
