"""Decides, for one bad value, whether it is an origin or stems from an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...dialects.kinds import SOFTMAXES, OpKind, Role
from ...dialects.ops import Op
from ...formats.health import BAD, INF, NAN, NAN_OR_INF, NEG_INF
from ...store.model.refs import ExecutionRef
from ...structure.dataflow import Producer, ProducerKind
from ...structure.navigator import Navigator, Value
from .ledger import Doubt, Ledger, Origin, OriginKind, Taints, faults

_HALF = ("float16", "bfloat16")


class Unrecorded(NamedTuple):
    """An input that came straight from Python, so that its health is not in the dump."""

    position: int
    parameter: Op | None = None


@dataclass
class Suspect:
    """A bad result of an eager op or a graph op, with all that is known of its inputs."""

    key: Hashable
    value: Value
    kind: OpKind
    flags: int
    time: float
    backward: bool
    taints: Taints = field(default_factory=dict)
    input_flags: int = 0
    unrecorded: list[Unrecorded] = field(default_factory=list)
    unknown: Producer | None = None


class Blame:
    def __init__(self, navigator: Navigator, ledger: Ledger, made_unseen: Callable[[float, int], Taints]) -> None:
        self._navigator, self._ledger, self._made_unseen = navigator, ledger, made_unseen

    def settle(self, suspect: Suspect) -> Taints:
        if suspect.kind.role in SOFTMAXES:
            return self._settle_softmax(suspect)
        if any(faults(suspect.taints)):
            converts = suspect.kind.converts(suspect.input_flags, suspect.flags)
            return _only_faults(suspect.taints) if converts else suspect.taints
        if suspect.taints and not suspect.kind.converts(suspect.input_flags, suspect.flags):
            return suspect.taints
        if suspect.kind.role is Role.COLLECTIVE:
            return self._received(suspect)
        if self.bad_input(suspect):
            return self.from_outside(suspect)
        if suspect.unrecorded and self._is_mask_product(suspect):
            return self._new_origin(suspect, OriginKind.CONVERTED)
        return self._converted(suspect) if suspect.taints else self._without_bad_inputs(suspect)

    def bad_input(self, suspect: Suspect) -> Unrecorded | None:
        """The unrecorded input that more likely held the value than the op made it."""
        kind, flags = suspect.kind, suspect.flags
        if not suspect.unrecorded or kind.role is Role.CONSTANT or self._is_mask_product(suspect):
            return None
        if kind.role is Role.COLLECTIVE or (suspect.taints and kind.may_convert):
            return None
        first = suspect.unrecorded[0]
        if kind.role is Role.DIVIDE and [position for position, _ in suspect.unrecorded] == [0]:
            divisor = self._navigator.health(self._navigator.inputs(suspect.value.ref)[-1])
            return first if divisor is not None and divisor.zero == 0 else None
        if kind.could_make(flags):
            return None
        if not flags & NAN and not kind.only_copies:
            health = self._navigator.health(suspect.value)
            if health is not None and health.dtype in _HALF:  # It takes little to overflow those.
                return None
        return first

    def _is_mask_product(self, suspect: Suspect) -> bool:
        """As in `mask * float("-inf")`: nothing finite is left, only Inf, and NaN where the mask was 0."""
        if suspect.kind.role is not Role.MULTIPLY or not (suspect.flags & NAN and suspect.flags & INF):
            return False
        health = self._navigator.health(suspect.value)
        return health is not None and health.size == health.bad_count

    def from_outside(self, suspect: Suspect) -> Taints:
        if taints := self._made_unseen(suspect.time, suspect.flags):
            return taints
        parameter = suspect.unrecorded[0].parameter if suspect.unrecorded else None
        if (
            isinstance(suspect.value.ref, ExecutionRef)
            and not suspect.flags & NAN
            and self._is_python_constant(suspect)
        ):
            return self._new_origin(suspect, OriginKind.CONSTANT)
        seen = parameter is not None and self._navigator.op(suspect.value.ref) is parameter
        proven = seen or not suspect.unrecorded or suspect.kind.only_copies
        doubt = None if proven else Doubt.INFERRED_INPUT
        key = parameter or suspect.key
        return self._ledger.add_origin(
            Origin(key, suspect.value, OriginKind.OUTSIDE, suspect.flags, suspect.time, doubt, parameter)
        )

    def _is_python_constant(self, suspect: Suspect) -> bool:
        """A fill value or a bound, or a scalar such as a best loss so far that is compared with another."""
        if suspect.kind.role in (Role.ADD, Role.SUBTRACT):
            health = self._navigator.health(suspect.value)
            return health is not None and health.rank == 0
        return suspect.kind.takes_constants

    def _settle_softmax(self, suspect: Suspect) -> Taints:
        """A softmax takes -Inf in its stride, unless a row holds nothing else."""
        if not suspect.taints:
            return self.from_outside(suspect) if self.bad_input(suspect) else self._without_bad_inputs(suspect)
        found = _only_faults(suspect.taints)
        if suspect.input_flags & BAD == NEG_INF:
            # A -Inf from outside that goes into a softmax is a mask.
            found = {key: taint for key, taint in found.items() if taint.origin.kind != OriginKind.OUTSIDE}
        else:
            found = {key: taint for key, taint in found.items() if taint.origin.flags & BAD != NEG_INF} or found
        if found:
            return found
        is_log_of_masked = suspect.kind.role is Role.LOG_SOFTMAX and not suspect.flags & (NAN | NAN_OR_INF)
        return suspect.taints if is_log_of_masked else self._converted(suspect)

    def _received(self, suspect: Suspect) -> Taints:
        """It may be another worker's gradient, so it counts as one: an update that is skipped for it is no harm."""
        origin = Origin(suspect.key, suspect.value, OriginKind.RECEIVED, suspect.flags, suspect.time)
        return self._ledger.add_origin(origin, backward=True)

    def _converted(self, suspect: Suspect) -> Taints:
        source = next(iter(suspect.taints.values())).origin
        origin = Origin(suspect.key, suspect.value, OriginKind.CONVERTED, suspect.flags, suspect.time, converted=source)
        return self._ledger.add_origin(origin, suspect.backward)

    def _without_bad_inputs(self, suspect: Suspect) -> Taints:
        kind, unknown = suspect.kind, suspect.unknown
        if kind.role is Role.CONSTANT:
            return self._new_origin(suspect, OriginKind.OUTSIDE if suspect.flags & NAN else OriginKind.CONSTANT)
        if kind.is_entry:
            return self._new_origin(suspect, OriginKind.OUTSIDE)
        if kind.needs_finite_input(suspect.flags) or not (unknown or suspect.unrecorded):
            if not kind.only_copies:
                return self._new_origin(suspect, OriginKind.COMPUTED)
            unknown = Producer(ProducerKind.MISSING, None)
        if unknown is None:
            return self._new_origin(suspect, OriginKind.COMPUTED, Doubt.ARGUMENT)
        could_make = kind.could_make(suspect.flags)
        if unknown.kind == ProducerKind.UNTRACED and unknown.op and not could_make:
            value = Value(self._navigator.beside(suspect.value.ref, unknown.op), unknown.slot)
            origin = Origin(unknown.op, value, OriginKind.COMPUTED, suspect.flags, suspect.time, Doubt.UNTRACED)
            return self._ledger.add_origin(origin, suspect.backward)
        doubt = {ProducerKind.UNTRACED: Doubt.UNTRACED, ProducerKind.MISSING: Doubt.MISSING}.get(
            unknown.kind, Doubt.NESTED
        )
        can_overflow = not suspect.flags & NAN and not kind.only_copies and doubt != Doubt.MISSING
        if could_make or can_overflow:
            return self._new_origin(suspect, OriginKind.COMPUTED, doubt)
        return self._ledger.earliest_harm() or self._new_origin(suspect, OriginKind.LOST, doubt)

    def _new_origin(self, suspect: Suspect, kind: OriginKind, doubt: Doubt | None = None) -> Taints:
        origin = Origin(suspect.key, suspect.value, kind, suspect.flags, suspect.time, doubt)
        return self._ledger.add_origin(origin, suspect.backward)


def _only_faults(taints: Taints) -> Taints:
    return {(taint.origin.key, taint.backward): taint for taint in faults(taints)}
