"""Places one origin in the user's program: its op, line, phase and step."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...formats.health import NAN
from ...store.index.sources import Frame
from ...store.model.calls import NO_EXECUTION
from ...store.model.refs import ExecutionRef, Ref, TraceRef
from ...structure.clock import Clock
from ...structure.gradients import forward_of
from ...structure.navigator import Navigator, Value
from ..propagation.ledger import Doubt, OriginKind, Outcome, Segment, Taint, Tally
from ..propagation.outcomes import Fate
from ..results import Phase
from .loop_growth import LoopGrowth, growth_in_loop
from .names import metric_name
from .paths import first_nan, values_on

OPS_SEARCHED = 64


class PlacedOrigin:
    def __init__(self, navigator: Navigator, tally: Tally, outcome: Outcome, skipped_steps: int = 0) -> None:
        """`skipped_steps`: how many updates in a row it has stopped, if there is no end to that."""
        self._navigator, self.tally, self.outcome = navigator, tally, outcome
        self.origin, self.skipped_steps = outcome.taint.origin, skipped_steps
        self.harmful = tally.first_harm is not None or skipped_steps > 0
        made_at = self.origin.value.ref
        is_made_here = self.origin.kind not in (OriginKind.OUTSIDE, OriginKind.CONSTANT, OriginKind.RECEIVED)
        self.made_in_gradient = navigator.is_backward(made_at) and is_made_here
        self.forward = forward_of(navigator, made_at) if self.made_in_gradient else None
        if self.forward is not None:  # For a gradient of a gradient, the op that the user wrote.
            self.forward = forward_of(navigator, self.forward) or self.forward
        self.backward = self.made_in_gradient or self._harms_only_through_gradient()
        self.ref = self.forward or made_at  # The event whose line is shown.
        call = navigator.call(made_at)
        if self.origin.parameter is not None and call is not None:  # Data is the caller's doing, not its consumer's.
            self.ref = _execution_of(navigator, call) or navigator.beside(made_at, self.origin.parameter)

    @functools.cached_property
    def values(self) -> list[Value]:
        return values_on(self._navigator, self.outcome)

    @functools.cached_property
    def becomes_nan_in(self) -> str | None:
        converter = first_nan(self._navigator, self.values, self.origin.flags)
        return self._navigator.op_type(converter.ref) if converter else None

    @property
    def op_type(self) -> str | None:
        if self.origin.parameter:
            return self.origin.parameter.type
        op_type = None if self.is_unseen_input else self._navigator.op_type(self.ref)
        return op_type and self.part_to_blame(op_type)

    def part_to_blame(self, op_type: str) -> str:
        """Of a fused op, the only part that could have failed, or else all of it."""
        suspects = self.suspects_in(op_type)
        return suspects[0] if len(suspects) == 1 else op_type

    def suspects_in(self, op_type: str) -> list[str]:
        dialect, flags = self._navigator.recording.dialect, self.origin.flags
        kinds = {part: dialect.op_kind(part) for part in dialect.naming.parts_of(op_type)}
        found = [part for part, kind in kinds.items() if kind.could_make(flags)]
        if flags & NAN and any(kind.makes_inf for kind in kinds.values()):  # A sine turns that Inf into NaN.
            found += [part for part, kind in kinds.items() if kind.formula.family is Family.TRIGONOMETRIC]
        return found

    @property
    def op_name(self) -> str | None:
        return self.origin.parameter.name if self.origin.parameter else self._navigator.op_name(self.ref)

    @property
    def is_unseen_input(self) -> bool:
        is_inferred = self.origin.kind == OriginKind.OUTSIDE and self.origin.doubt == Doubt.INFERRED_INPUT
        return is_inferred or self.origin.argument is not None

    @property
    def is_in_custom_gradient(self) -> bool:
        """The user wrote the very op that failed, so it needs no forward op to be placed."""
        stack = self._navigator.stack(self.ref)
        is_below = bool(stack.user_depths) and stack.user_depths[-1] > (stack.gradient_depth or len(stack.frames))
        return self.made_in_gradient and self.forward is None and is_below

    @property
    def frame(self) -> Frame | None:
        stack = self._navigator.stack(self.ref)
        if self.made_in_gradient and self.forward is None:
            # Only a custom gradient has a line of the user's that is worth showing.
            return stack.user_frame if self.is_in_custom_gradient else None
        caller = _execution_of(self._navigator, self._navigator.call(self.ref))
        if stack.user_frame is None and caller:  # As for a function that was loaded from a file.
            return self._navigator.stack(caller).user_frame
        return stack.user_frame

    @property
    def caller(self) -> Ref:
        """The call that it is part of, or else itself."""
        return _execution_of(self._navigator, self._navigator.call(self.first_moment)) or self.ref

    @functools.cached_property
    def loop_growth(self) -> LoopGrowth | None:
        is_overflow = self.harmful and self.origin.kind == OriginKind.COMPUTED
        return growth_in_loop(self._navigator, self.origin.value) if is_overflow else None

    def training_steps_since(self, own_step: int) -> int:
        """Since its function had counted so far. Other functions may have trained in between."""
        clock, step = Clock(self._navigator), self._navigator.step(self.first_moment) or 0
        if own_step >= step or self._navigator.recording.annotations.guard:
            return step - own_step
        then, now = (clock.earlier_step(self.first_moment, one) for one in (own_step, step))
        return step - own_step if then is None or now is None else now - then

    @property
    def has_few_probes(self) -> bool:
        """Our recorder could not get the detail of this call, so the value may stem from an op that has no record."""
        return self.origin.doubt == Doubt.UNTRACED and self._navigator.recording.is_windowed

    @property
    def in_dataset(self) -> bool:
        op = self._navigator.op(self.origin.value.ref)
        return op is not None and op.graph.in_dataset

    @functools.cached_property
    def phase(self) -> Phase | None:
        made_at = self.origin.value.ref
        if self.origin.kind == OriginKind.RECEIVED:
            return None
        if self.origin.kind == OriginKind.OUTSIDE or self.in_dataset or self._delivery(self.outcome.taint):
            return "input"
        if self.backward:
            return "backward"
        writes = self._navigator.kind(made_at).variables_written
        if self.origin.kind == OriginKind.COMPUTED and (writes or self._navigator.stack(made_at).in_optimizer):
            return "update"
        # A hand-written optimizer: the value goes into a write along with a gradient, and is not differentiated.
        write = self.tally.outcomes.get((Fate.VARIABLE, False))
        if write is None or write.at is None or any(backward for _, backward in self.tally.outcomes):
            return "forward"
        if write.variable is not None and metric_name(self._navigator, write.variable, write.at) is not None:
            return "forward"
        return "update" if any(map(self._gives_gradient, ancestors(self._navigator, write.at))) else "forward"

    def _gives_gradient(self, ref: Ref) -> bool:
        navigator = self._navigator
        graph = navigator.recording.called_graph(ref.index) if isinstance(ref, ExecutionRef) else None
        return navigator.is_backward(ref) or (graph is not None and any(map(navigator.wiring.is_backward, graph.ops)))

    @functools.cached_property
    def first_moment(self) -> Ref:
        """When it first did harm or, if it did none, appeared."""
        is_shown = self.harmful or self.origin is self.tally.first
        return self._moment_of(self.outcome.taint if is_shown else Taint(self.tally.first, False, None))

    @property
    def last_moment(self) -> Ref:
        tally = self.tally
        return self._moment_of(tally.last_harm.taint if tally.last_harm else Taint(tally.last, False, None))

    def _moment_of(self, taint: Taint) -> Ref:
        """Data and set-up code have no step of their own, so theirs is that of the call that they go into."""
        navigator, made_at = self._navigator, taint.origin.value.ref
        is_in_eager_step = isinstance(made_at, ExecutionRef) and navigator.recording.has_eager_steps
        if is_in_eager_step or navigator.call(made_at) is not None:
            return self._delivery(taint) or made_at
        hops = taint.trail.hops() if taint.trail else []
        for hop in hops:
            call = hop.call if isinstance(hop, Segment) else navigator.call(hop.ref)
            if call is not None:
                if isinstance(hop, Segment) and (route := hop.flow.route(hop.source, hop.ends)):
                    return TraceRef(int(navigator.traces_of(call).trace[route[0]]))
                return _execution_of(navigator, call) or TraceRef(int(navigator.traces_of(call).trace.min()))
        eager = [hop.ref for hop in hops if isinstance(hop, Value)]
        return eager[0] if self.in_dataset and eager else made_at

    def _delivery(self, taint: Taint) -> Ref | None:
        """If an op made the value while data was prepared, the event at which a model took that."""
        hops = (hop.ref for hop in (taint.trail.hops() if taint.trail else ()) if isinstance(hop, Value))
        kinds = ((ref, self._navigator.kind(ref)) for ref in itertools.islice(hops, OPS_SEARCHED))
        return next((ref for ref, kind in kinds if kind.gives_batch and kind.only_copies), None)

    def _harms_only_through_gradient(self) -> bool:
        """A forward value that never reached the loss, because an op discarded it."""
        origin, outcome, outcomes = self.origin, self.outcome, self.tally.outcomes
        if outcome.fate < Fate.SKIPPED or not outcome.taint.backward or origin.kind != OriginKind.COMPUTED:
            return False
        direct = (outcomes.get((fate, False)) for fate in (Fate.UNUSED, Fate.RESULT, Fate.VARIABLE))
        return (Fate.ABSORBED, False) in outcomes and not any(one and one.taint.origin is origin for one in direct)


def _execution_of(navigator: Navigator, call: int | None) -> ExecutionRef | None:
    execution = NO_EXECUTION if call is None else int(navigator.recording.calls.execution[call])
    return None if execution == NO_EXECUTION else ExecutionRef(execution)


def ancestors(navigator: Navigator, ref: Ref, only_nearby: bool = False) -> Iterator[Ref]:
    """`only_nearby` looks just through the ops that keep a probability one, such as `1 - p`."""
    pending = [ref]
    for current in pending:
        kind = navigator.kind(current)
        if only_nearby and current != ref and not (kind.role in (Role.SUBTRACT, Role.CAST) or kind.only_copies):
            continue
        parents = [value.ref for value in (*navigator.inputs(current), navigator.passed_to(current)) if value]
        for parent in [*parents, *(navigator.writes_before(current) if kind.role is Role.READ else ())]:
            if parent not in pending and len(pending) < OPS_SEARCHED:
                pending.append(parent)
                yield parent
