"""Gathers from a recording the evidence for the cause of one origin."""

from __future__ import annotations

from msgspec.structs import replace

from ...dialects.dialect import Dialect
from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...formats.health import BAD, Health, flags_of
from ...formats.progress_records import Stage
from ...store.model.refs import ExecutionRef, Ref, TraceRef
from ...structure.clock import Clock
from ...structure.navigator import Navigator, Value
from ..propagation.datasets import REORDERING
from ..propagation.ledger import OriginKind
from ..propagation.outcomes import Fate
from ..results import Growth
from .evidence import Evidence
from .growth import growth_before
from .names import input_name, short_place, variable_name
from .origins import OPS_SEARCHED, PlacedOrigin, ancestors
from .scale_rise import scale_rise

_BATCHES: dict[Stage | None, str] = {
    "training": "a batch of the training data",
    "validation": "a batch of the validation data",
    "prediction": "a batch of the data to predict on",
}
_SOURCES = {Role.CONSTANT: "a constant", Role.PLACEHOLDER: "an input"}


def gather_evidence(navigator: Navigator, placed: PlacedOrigin, stage: Stage | None) -> Evidence:
    origin, dialect = placed.origin, navigator.recording.dialect
    subject = Value(placed.forward) if placed.forward else origin.value
    inputs = navigator.inputs(subject.ref)
    output, first_health = navigator.health(subject), navigator.health(origin.value)
    whole = navigator.op_type(subject.ref) or navigator.op_name(subject.ref) or "An unknown op"
    op = placed.part_to_blame(whole)
    parts = [whole] if op == whole else dialect.naming.parts_of(whole)
    before = parts[: parts.index(op)]
    # An op that nothing needed never ran. Its gradient then met the same zeros.
    taken = origin.value.ref if placed.forward and not inputs and output is None else subject.ref
    health_of = _most_telling_health if placed.in_dataset else Navigator.health
    healths = [] if before else [health_of(navigator, value) for value in navigator.inputs(taken)]
    dtypes = [health.dtype for health in (first_health, *healths[::-1]) if health and health.dtype]
    constant = origin.converted.value.ref if origin.converted else None
    place = None if constant is None else short_place(navigator, constant)
    own_flags, growth = flags_of(output) & BAD, _growth(navigator, placed)
    rise = _scale_rise(navigator, placed, growth) if growth and placed.backward else None
    return Evidence(
        dialect=dialect,
        origin=OriginKind.LOST if placed.has_few_probes else origin.kind,
        op=op,
        fused_with=tuple(part for part in parts if part != op),
        inputs=healths,
        output=output,
        flags=origin.flags,
        dtype=dtypes[0] if dtypes else None,
        backward=placed.backward,
        forward_flags=own_flags if placed.forward or placed.is_in_custom_gradient or not placed.made_in_gradient else 0,
        discarded_by=_discarded_by(navigator, subject.ref) if placed.backward and own_flags else None,
        squashed_by=_squashing(dialect, before[-1]) if before else _squashed_by(navigator, taken),
        part_of=navigator.stack(subject.ref).formula_around,
        is_of_density=constant is not None and navigator.stack(constant).formula_around is Family.DENSITY,
        in_optimizer=navigator.stack(subject.ref).in_optimizer,
        opaque=(isinstance(subject.ref, ExecutionRef) and navigator.call(subject.ref) is not None)
        or len(placed.suspects_in(op)) > 1,
        skipped_steps=placed.skipped_steps,
        absorbed=placed.outcome.fate == Fate.ABSORBED,
        entry=_entry(navigator, placed, first_health, stage),
        variable=None if origin.variable is None else variable_name(navigator, origin.variable, origin.value.ref),
        growth=None if rise else growth,
        scale_rise=rise,
        loop_growth=placed.loop_growth.sentence if placed.loop_growth else None,
        constant_place=f" from {place}" if place else "",
    )


def _growth(navigator: Navigator, placed: PlacedOrigin) -> Growth | None:
    origin, made_at = placed.origin, placed.origin.value.ref
    if origin.kind != OriginKind.COMPUTED or not placed.tally.first_harm:
        return None
    growth = growth_before(navigator, origin.value, navigator.inputs(made_at), origin.flags)
    if growth is None or growth.step is None:
        return growth
    return replace(growth, training_step=Clock(navigator).earlier_step(made_at, growth.step))


def _scale_rise(navigator: Navigator, placed: PlacedOrigin, growth: Growth) -> tuple[float, float] | None:
    made_at = placed.origin.value.ref
    first, last = growth.training_step, Clock(navigator).earlier_step(made_at, navigator.step(made_at) or 0)
    return None if first is None or last is None else scale_rise(navigator, first, last)


def _discarded_by(navigator: Navigator, forward: Ref) -> Role | None:
    """The first op after a bad forward result whose own result is finite."""
    pending = [forward]
    for ref in pending:
        for consumer in navigator.consumers(ref)[:OPS_SEARCHED]:
            health, kind = navigator.health(Value(consumer)), navigator.kind(consumer)
            if navigator.is_backward(consumer) or kind.ignores_values:
                continue
            if health and health.finite:
                return kind.role
            if consumer not in pending and len(pending) < OPS_SEARCHED:
                pending.append(consumer)
    return None


def _squashed_by(navigator: Navigator, ref: Ref) -> Family | None:
    for one in ancestors(navigator, ref, only_nearby=True):
        if navigator.stack(one).formula_around is Family.SOFTMAX:
            return Family.SOFTMAX
        if family := _squashing(navigator.recording.dialect, navigator.op_type(one) or ""):
            return family
    return None


def _squashing(dialect: Dialect, op_type: str) -> Family | None:
    family = dialect.op_kind(dialect.naming.parts_of(op_type)[-1]).formula.family
    return family if family in (Family.SOFTMAX, Family.SIGMOID) else None


def _most_telling_health(navigator: Navigator, value: Value | None) -> Health | None:
    """In an input pipeline a neighbouring element's trace may be the right one."""
    health = navigator.health(value)
    if value is None or not isinstance(value.ref, TraceRef) or health is None or health.zero:
        return health
    traces = navigator.recording.traces
    repeats = (traces.site == traces.site[value.ref.index]).nonzero()[0]
    middle = int(repeats.searchsorted(value.ref.index))
    near = repeats[max(0, middle - REORDERING) : middle + REORDERING + 1].tolist()
    others = (navigator.health(Value(TraceRef(index))) for index in near)
    return next((other for other in others if other and other.finite and (other.zero or other.size == 0)), health)


def _entry(navigator: Navigator, placed: PlacedOrigin, health: Health | None, stage: Stage | None) -> str:
    origin, dialect = placed.origin, navigator.recording.dialect
    op_type, kind = navigator.op_type(origin.value.ref) or "", navigator.kind(origin.value.ref)
    is_plain = origin.parameter is None and not placed.is_unseen_input
    seen = is_plain or navigator.op(origin.value.ref) is origin.parameter
    health = origin.argument or (health if seen else None)
    bad = health.bad_count if health else 0
    size = (health and health.size) or 0
    amount = f"{bad:,} of the {size:,} values of " if bad and size > 1 else ""
    if placed.is_unseen_input and origin.parameter is None:
        spoken = dialect.spoken(op_type)
        return amount + (f"a tensor passed to {op_type}" if spoken == op_type else spoken)
    if origin.variable is not None:
        return f"the value given to {variable_name(navigator, origin.variable, origin.value.ref)}"
    batch = _BATCHES.get(stage, "a batch from the dataset")
    if placed.in_dataset or kind.reads_dataset:
        return f"{amount}the data of {dialect.advice.pipeline}" if placed.in_dataset else f"{amount}{batch}"
    if origin.parameter is not None:
        if origin.parameter.graph.is_session_graph:
            name = input_name(navigator, origin.parameter)
            return f"{amount}the feed for {name}" if name else f"{amount}a feed"
        if navigator.stack(placed.ref).stage is not None:
            return f"{amount}{batch}"
        return f"{amount}the argument {origin.parameter.name} of {origin.parameter.graph.name}"
    return amount + _SOURCES.get(kind.role, f"the result of {op_type}")
