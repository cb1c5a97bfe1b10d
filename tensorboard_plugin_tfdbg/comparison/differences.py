"""Says why two runs part at a tensor, as far as the evidence goes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..diagnosis.explain.names import place_of
from ..diagnosis.phrases import capitalized
from ..dialects.kinds import Role
from ..formats.health import Health
from ..formats.tensors import LARGEST
from ..structure.navigator import Value
from .breakdowns import Breakdown
from .computations import Tensor, ancestors
from .matching import Pair
from .results import Difference, DifferenceKind, Side
from .sides import has_nan, place_fields, pooled_subject_of, shown_op, side_of, spell_values, subject_of
from .spans import Stretch
from .tracks import Row
from .values import Pairs, Values

_RUNS = "AB"
RATE_OR_SETTING = "All before its update agrees, so the learning rate differs, or another setting of the optimizer."
_MOST_STEPS_TO_SHOW = 2  # That an op's effect may take.
_ONE_SEED = "Give both runs one seed."


class _Reason(NamedTuple):
    kind: DifferenceKind
    words: str
    culprit: Tensor | None = None  # The op to show, if it is not the one that was measured.
    steps_before: int = 0


class _Described(NamedTuple):
    pair: Pair
    sides: tuple[Side, Side]
    healths: tuple[Health | None, Health | None]


class Explainer:
    """Of one stretch of steps."""

    def __init__(self, pairs: Pairs, stretch: Stretch, values: Values, *, follows_gap: bool) -> None:
        """`follows_gap`: the steps just before it could not be compared."""
        self._follows_gap = follows_gap
        self._pairs, self._matching, self._stretch, self._values = pairs, pairs.matching, stretch, values
        self._tracks, self._rows = pairs.tracks, (stretch.a, stretch.b)
        self._is_merged = stretch.own[0] != stretch.own[1]
        self._is_first = stretch.steps[0] == 0 and stretch.own[0] == 0

    def is_given(self, index: int) -> bool:
        """Whether the step is given the pair, and has not computed it. No op is blamed if such a one differs."""
        a, b = (tensor.source for tensor in self._pairs.all[index])
        if a.type != b.type or b.uses_gradient:
            return False
        is_first_weight = self._is_first and b.is_state and b.phase == "forward" and not b.parents
        return (b.is_input and not b.uses_variables) or is_first_weight or (b.is_rate and self._is_merged)

    def of_jumps(self, jumps: Sequence[int]) -> Difference:
        given = sorted(filter(self.is_given, jumps), key=lambda index: not self._pairs.all[index][1].source.is_input)
        index = (given or jumps)[0]
        described = self._described(self._pairs.all[index], index)
        return self._difference(described, self._why_differs(described))

    def of_breakdown(self, found: Breakdown) -> Difference:
        pair, side = self._pairs.all[found.pair], found.side
        if found.is_underflow:
            advice = "Scale the loss" if pair[side].uses_gradient else "Compute this in float32"
            reason = _Reason("underflow", f"That is too small for float16. {advice}.", pair[side])
            return self._difference(self._described(pair, found.pair), reason)
        described = self._described(self._origin(pair, side), found.pair)
        return self._difference(described, self._why_not_finite(described, side))

    def _described(self, pair: Pair, index: int) -> _Described:
        sides, healths = [], []
        for track, tensor, row, scale in zip(
            self._tracks, pair, self._rows, self._values.scales[:, index], strict=True
        ):
            ref = None if self._is_merged else track.event(tensor, self._stretch.own[0])
            sides.append(side_of(track, tensor, row, scale if tensor.uses_gradient else 1, ref))
            healths.append(track.navigator.health(Value(ref, tensor.slot)) if ref else None)
        return _Described(pair, (sides[0], sides[1]), (healths[0], healths[1]))

    def _difference(self, described: _Described, reason: _Reason) -> Difference:
        pair, (a, b), steps = described.pair, described.sides, self._stretch.steps
        is_pooled = self._stretch.own != (0, 0) and not self._tracks[1].is_alone(pair[1])
        subject_a, subject_b = map(pooled_subject_of if is_pooled else subject_of, self._tracks, pair)
        in_a, in_b = spell_values(described.sides, described.healths, is_scalar=pair[0].size == pair[1].size == 1)
        if pair[0].source.type == pair[1].source.type or reason.kind != "value":
            values = f"{capitalized(subject_b)} is {in_a} in A, and {in_b} in B."
        else:
            values = f"In A, {subject_a} is {in_a}. In its place in B, {subject_b} is {in_b}."
        culprit = reason.culprit or pair[1]
        track = self._tracks[self._side_of(culprit)]
        return Difference(
            kind=reason.kind,
            step=max(0, steps[0] - reason.steps_before),
            last_step=steps[1] if self._is_merged else max(0, steps[0] - reason.steps_before),
            phase=culprit.phase,
            op_type=shown_op(track, culprit)[0],
            op_name=op.name if (op := culprit.forward or culprit.op) else None,
            **place_fields(track, culprit),
            variable=None if is_pooled else b.variable,
            explanation=f"{values} {reason.words}".strip(),
            a=a,
            b=b,
        )

    def _side_of(self, tensor: Tensor) -> int:
        b = self._tracks[1]
        return int(tensor in b.tensors[tensor.number : tensor.number + 1] or tensor in b.late)

    def _origin(self, pair: Pair, side: int) -> Pair:
        """The run that has NaN or Inf may have measured it sooner, in a cast or in the rerun of a large function."""
        row, tensor = self._rows[side], pair[side]
        while earlier := [p for one in _region(tensor, row) for p in one.parents if row.is_bad[p.number]]:
            tensor = min(earlier, key=lambda one: one.number)
        other = self._matching.partner(tensor, of_a=side == 0)
        if other is None or self._rows[1 - side].is_bad[other.number]:
            return pair
        return (other, tensor) if side else (tensor, other)

    def _why_not_finite(self, described: _Described, side: int) -> _Reason:
        tensor, wanted = described.pair[side], described.sides[1 - side]
        if tensor.is_input:
            return _Reason("input", "No op is to blame.", tensor)
        is_too_large = (wanted.magnitude or 0) > LARGEST.get(tensor.dtype or "", math.inf) / 2
        can_only_overflow = not tensor.kind.is_risky and not has_nan(described.healths[side])
        is_narrower = wanted.dtype != "float16" if wanted.dtype else not self._pairs.has_float16[1 - side]
        if tensor.dtype == "float16" and is_narrower and (is_too_large or can_only_overflow):
            return _Reason("overflow", f"float16 ends at {LARGEST['float16']:,.0f}. Compute this in float32.", tensor)
        return _Reason("non_finite", f"To learn why, run tfdbg diagnose on {_RUNS[side]}.", tensor)

    def _why_differs(self, described: _Described) -> _Reason:
        pair, tensor = described.pair, described.pair[1].source
        if pair[0].source.is_rate and tensor.is_rate:
            return _Reason("learning_rate", "")
        if pair[0].source.type == tensor.type and (reason := self._why_given_differs(tensor)):
            return reason
        if self._follows_gap:
            return _Reason("value", "The steps before it were not kept, so the runs may have parted sooner.")
        if self._is_merged:
            return _Reason("value", "These steps were merged, so another tensor may have been the first to differ.")
        if reason := self._late_op():
            return reason
        if tensor.variable is not None and (reason := self._why_update_differs(pair)):
            return reason
        region_a, region = (_region(one, row) for one, row in zip(pair, self._rows, strict=True))
        # In a loop, an op may have taken the difference from a later one, in the iteration before.
        loops = [one for track in self._tracks[::-1] for one in track.tensors if one.is_in_loop and tensor.is_in_loop]
        if reason := self._lone_op([*region, *region_a, *loops]):
            return reason
        if _is_scaled_update(tensor) and (size := described.sides[0].magnitude):
            ratio = (described.sides[1].magnitude or 0) / size
            return _Reason("learning_rate", f"The gradient agrees, so B's learning rate is {ratio:.3g} times A's.")
        upstream = sorted(ancestors(pair), key=lambda one: (-self._side_of(one), one.number))
        return (
            self._edit(region)
            or self._unseen(region, is_near=True)
            or self._lone_op(upstream)
            or self._unseen([one for one in upstream if self._side_of(one)], is_near=False)
            or _Reason(
                "value", "No op differs, so a setting does, or elements that the extremes before it do not show."
            )
        )

    def _why_given_differs(self, tensor: Tensor) -> _Reason | None:
        if tensor.kind.is_random:
            return _Reason("random", f"No op is to blame. {_ONE_SEED}")
        if tensor.is_state and not tensor.parents and self._is_first and tensor.phase == "forward":
            return _Reason("weights", f"No op is to blame. {_ONE_SEED}")
        if tensor.kind.role is not Role.CONSTANT and not tensor.is_input:
            return None
        user = tensor
        while user.children and (user is tensor or user.hands_on):
            user = user.children[0]
        if _is_scaled_update(user):
            return _Reason("learning_rate", "The gradient is multiplied by it.", user)
        return (
            _Reason("input", "No op is to blame.")
            if tensor.is_input
            else _Reason("value", f"The {_placed(user)} takes it.", user)
        )

    def _why_update_differs(self, pair: Pair) -> _Reason | None:
        """A large function shows an update only in the variable, which may be when the next step reads it."""
        writes = [
            next((one for one in track.tensors if one.variable == own.variable and _updates(one)), None)
            for track, own in zip(self._tracks, (pair[0].source, pair[1].source), strict=True)
        ]
        if writes[0] is None or writes[1] is None or pair[1].kind.takes_ids:
            return None
        late = int(pair[1].source.is_state)
        upstream = sorted(ancestors(filter(None, writes)), key=lambda one: (-self._side_of(one), one.number))
        if reason := self._lone_op(upstream):
            return reason._replace(steps_before=late)
        if not any(one.variable == writes[1].variable and one.phase == "forward" for one in self._tracks[1].tensors):
            return None
        rate = next((one for one in upstream if one.is_rate and self._side_of(one)), writes[1])
        return _Reason("learning_rate", RATE_OR_SETTING, rate, late)

    def _late_op(self) -> _Reason | None:
        ages = {one: self._stretch.own[0] - step for one, step in self._matching.late.items()}
        tensor = max((one for one in ages if 0 <= ages[one] <= _MOST_STEPS_TO_SHOW), key=ages.__getitem__, default=None)
        if tensor is None:
            return None
        words = f"Only {_RUNS[self._side_of(tensor)]} has the {_placed(tensor)}, which its earlier steps did not run."
        return _Reason("value", words, tensor, ages[tensor])

    def _lone_op(self, tensors: Iterable[Tensor]) -> _Reason | None:
        lone = [one for one in tensors if one in self._matching.lone and one.phase != "backward"]
        lone = [one for one in lone if not one.stack.scales_loss]
        if not lone:
            return None
        tensor = next((one for one in lone if self._matching.sources.is_edited(one.stack.user_frame)), lone[0])
        maker = "'s optimizer" if tensor.stack.in_optimizer else ""
        return _Reason("value", f"Only {_RUNS[self._side_of(tensor)]}{maker} has the {_placed(tensor)}.", tensor)

    def _edit(self, region: Sequence[Tensor]) -> _Reason | None:
        """A constant is recorded in the first step at most, and may take effect only later."""
        pairs = self._pairs
        for tensor in sorted(region, key=lambda one: one.kind.inputs is not None):  # An axis or a shape comes last.
            for constant in (one.source for one in tensor.parents if one.source.kind.role is Role.CONSTANT):
                known = [index for index in pairs.of_tensor.get(constant, ()) if pairs.were_sized[index]]
                if (pairs.largest_gaps[known] > pairs.recast[known]).any():
                    return _Reason("value", f"The {_placed(tensor)} takes a constant that differs.", tensor)
                is_edited = self._matching.sources.is_edited(shown_op(self._tracks[1], tensor)[1])
                if is_edited and not known and not _takes_data(tensor):
                    return _on_changed_line(tensor)
        is_edited = self._matching.sources.is_edited(shown_op(self._tracks[1], region[-1])[1])
        return _on_changed_line(region[-1]) if is_edited and self._is_first else None

    def _unseen(self, tensors: Sequence[Tensor], *, is_near: bool) -> _Reason | None:
        """The ops are the same, so it is what they take. `is_near`: nothing was measured between these and the pair."""
        if tensors[-1].uses_gradient:
            return None
        unseen = [one for one in tensors if not self._rows[1].is_seen[one.number]]
        has_weights = self._is_first and any(one.is_state and one.phase == "forward" for one in unseen)
        causes = "the data does" + ", or the first weights do" * has_weights
        # Any two masks have the same extremes, so one that was measured tells no more than one that was not.
        has_mask = any(parent.is_input and parent.stack.in_dropout for one in tensors for parent in one.parents)
        if has_mask or any(one.kind.is_random for one in unseen):
            return _Reason("random", f"No op differs, so most likely the random numbers do, or {causes}. {_ONE_SEED}")
        if any(map(_takes_data, tensors)) and (is_near or not self._is_first or any(one.is_input for one in unseen)):
            return _Reason("input", f"No op differs, so most likely {causes}, in values that were not compared.")
        return None


def _placed(tensor: Tensor) -> str:
    return f"{tensor.type} at {place}" if (place := place_of(tensor.stack)) else tensor.type


def _on_changed_line(tensor: Tensor) -> _Reason:
    return _Reason("value", f"The {_placed(tensor)} is on a line that was changed.", tensor)


def _updates(tensor: Tensor) -> bool:
    return tensor.kind.role is Role.WRITE and tensor.uses_gradient


def _is_scaled_update(tensor: Tensor) -> bool:
    """Whether it is the `rate * gradient` of an update that the user wrote."""
    if tensor.kind.role is not Role.MULTIPLY or tensor.phase != "update" or tensor.stack.in_optimizer:
        return False
    is_written = any(_updates(child) or any(map(_updates, child.children)) for child in tensor.children)
    return is_written and sum(one.uses_gradient for one in tensor.parents) == 1


def _takes_data(tensor: Tensor) -> bool:
    """Whether data meets the model here."""
    if not tensor.uses_variables:
        return False
    if tensor.op is None and (tensor.kind.is_linear_map or tensor.kind.takes_ids):  # Python's values are not recorded.
        return any(not parent.uses_variables for parent in tensor.parents)
    return any(one.is_input for one in ancestors(parent for parent in tensor.parents if not parent.uses_variables))


def _region(tensor: Tensor, row: Row) -> list[Tensor]:
    """The tensors between the nearest that were measured and this one, which is the last."""
    found, pending = {tensor}, [tensor]
    while pending:
        new = [one for one in pending.pop().parents if one not in found and not row.is_seen[one.number]]
        found.update(new)
        pending += new
    return sorted(found, key=lambda one: one.number)
