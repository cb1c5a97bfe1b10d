"""Decides whether rounding explains how two runs' values differ.

Rounding errors grow from layer to layer and from step to step, at a pace that no bound foresees. So each tensor may
differ by some multiple of what the tensors before it already do, and only a jump counts.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..dialects.kinds import SOFTMAXES, Role
from ..store.index.columns import Array
from ..store.index.trainings import latest_trainings
from .computations import Tensor
from .matching import shown_frame
from .tracks import Track
from .values import Pairs, Values

JUMP = 16  # A difference counts if it is so many times those before it.
_EPSILON_32 = 2.0**-22  # Also for wider dtypes, since a history keeps no more digits.
_TOUCHY_ROOM = 0.75
_KEEP_DIGITS = (Role.MULTIPLY, Role.CAST, Role.IDENTITY, Role.PLACEHOLDER, Role.CONSTANT, Role.READ)


class _Carried(NamedTuple):
    """What a tensor hands on. The flags tell of the ops since the last tensor that was measured."""

    error: float  # Relative.
    size: float  # Its peak, or else that of the nearest tensors that were measured.
    is_measured: bool = True
    may_cancel: bool = False  # Its terms may be far larger than itself, and so may their errors.
    is_touchy: bool = False  # A gradient or a quotient can hang on one element that is near 0.
    is_changed: bool = False  # The program was edited here, so there is a better explanation than rounding.


class Rounding:
    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._matching = pairs, pairs.matching
        self._follows_training = pairs.each(lambda tensor: tensor.uses_variables and not tensor.is_rate)[1]
        self._is_update: Array = pairs.each(lambda tensor: tensor.uses_gradient and tensor.variable is not None).min(0)
        self._is_result: Array = pairs.each(self._is_outside_edits).min(0)
        self._was_equal: Array | None = None  # In every stretch so far.
        self._resolution = max(track.resolution for track in pairs.tracks)
        self._noisy = _weights_moved_by_noise(pairs.matching.b, JUMP * _EPSILON_32 + 2 * pairs.epsilons.max(initial=0))

    def jumps(self, values: Values, drift: float) -> tuple[list[int], float]:
        """The pairs that differ by more than it explains, and the largest difference that it does explain.

        `drift` is that difference in the earlier steps.
        """
        is_in_doubt = (values.gaps > JUMP * (_EPSILON_32 + drift * self._follows_training)).any()
        found = list(self._walk(values, drift)) if is_in_doubt else []
        self._was_equal = (values.gaps == 0) & (True if self._was_equal is None else self._was_equal)
        explained = float(np.delete(values.gaps, found).max(initial=0))
        # One result can be computed in many ways, so a step on the way counts only if the result differs too.
        if (self._is_update & values.is_known).any() and not self._is_update[found].any():
            found = [index for index in found if not _leads_to_update(self._pairs.all[index][1])]
        results = values.gaps[self._is_result & values.is_known]
        return ([] if len(results) and results.max() <= JUMP * _EPSILON_32 else found), explained

    def _walk(self, values: Values, drift: float) -> Iterator[int]:
        """Goes through the step, and carries along the error that each tensor may have."""
        pairs, carried = self._pairs, list[_Carried]()
        peaks, gaps, is_known = values.peaks.max(0).tolist(), values.gaps.tolist(), values.is_known.tolist()
        for tensor in self._matching.b.tensors:
            taken = handed_on = self._taken(tensor, [carried[parent.number] for parent in tensor.parents], drift)
            for index in pairs.of_tensor.get(tensor, ()):
                if is_known[index]:
                    peak, gap, error = peaks[index], gaps[index], max(taken.error, pairs.recast[index])
                    room = self._room(tensor, taken._replace(error=error), peak, pairs.epsilons[:, index].max())
                    if gap > room and gap * peak > JUMP * pairs.smallest[index] and self._may_count(tensor):
                        yield index
                    else:
                        error = max(error, gap)
                    handed_on = _Carried(max(error, handed_on.error), peak)
                elif tensor.uses_gradient and values.is_bad[:, index].any():
                    handed_on = handed_on._replace(error=1.0)
            carried.append(handed_on)

    def _may_count(self, tensor: Tensor) -> bool:
        if tensor.kind.role is Role.CALL and tensor.op is None:  # Its own track tells more.
            return False
        is_updated = tensor.uses_gradient or self._was_equal is not None
        return not (is_updated and tensor.source.variable_name in self._noisy and self._matching.b.is_alone(tensor))

    def _taken(self, tensor: Tensor, parents: list[_Carried], drift: float) -> _Carried:
        kind, matching = tensor.kind, self._matching
        size = max((one.size for one in parents), default=0.0)
        error = max((one.error for one in parents), default=0.0)
        if size and (kind.is_affine or kind.role is Role.SUBTRACT):  # A small term adds little of its error.
            error = max(one.error * (one.size / size if one.is_measured else 1) for one in parents)
        if self._takes_up_drift(tensor):
            error = max(error, drift)
        if (kind.is_stepwise and error) or (kind.is_random and self._pairs.recast.any()):
            error = 1.0  # One seed gives other random numbers in another dtype.
        is_edited = tensor in matching.lone or matching.sources.is_edited(shown_frame(matching.b, tensor))
        return _Carried(
            error,
            size,
            is_measured=False,
            may_cancel=kind.role not in _KEEP_DIGITS or any(one.may_cancel for one in parents),
            is_touchy=kind.is_risky or tensor.phase == "backward" or any(one.is_touchy for one in parents),
            is_changed=is_edited or any(one.is_changed for one in parents),
        )

    def _room(self, tensor: Tensor, taken: _Carried, peak: float, epsilon: float) -> float:
        """The largest relative difference that rounding explains."""
        gain = 1.0
        if taken.may_cancel and peak and (taken.error or not taken.is_changed):
            gain = max(gain, taken.size / peak)
        if taken.error and tensor.kind.role in (Role.EXP, *SOFTMAXES):
            gain = max(gain, taken.size)
        room = (JUMP * max(taken.error, _EPSILON_32) + 2 * epsilon) * gain + self._resolution
        return max(room, _TOUCHY_ROOM) if taken.error and taken.is_touchy else room

    def _is_outside_edits(self, tensor: Tensor) -> bool:
        """A constant is no result, and neither is what an edited line makes for another op."""
        is_edited = (
            bool(tensor.children)
            and tensor.variable is None
            and self._matching.sources.is_edited(tensor.stack.user_frame)
        )
        return tensor.source.kind.role is not Role.CONSTANT and not (is_edited and tensor.parents)

    def _takes_up_drift(self, tensor: Tensor) -> bool:
        """An input may have been computed from the model, unless it has stayed equal in spite of the drift."""
        if tensor.is_input or (tensor.kind.role is Role.CALL and not tensor.parents):
            return self._was_equal is None or not self._was_equal[self._pairs.of_tensor.get(tensor, [])].any()
        return tensor.kind.role in (Role.READ, Role.WRITE) and not tensor.is_rate


def _weights_moved_by_noise(track: Track, share: float) -> set[str]:
    """Their gradients are mostly under that share of the largest, as that of a bias before a normalisation is.

    An optimizer such as Adam turns this noise into whole steps, and a large function has no probe that would show it.
    """
    names = set()
    for table in latest_trainings(track.navigator.recording.annotations.trainings):
        gradients = table.values[:, (columns := table.columns("gradient"))]
        is_noise = gradients <= share * np.fmax.reduce(gradients, axis=1, keepdims=True, initial=0)
        is_mostly = 2 * is_noise.sum(0) > np.isfinite(gradients).sum(0)
        names |= {table.record.signals[column].name for column in np.compress(is_mostly, columns)}
    return names


def _leads_to_update(tensor: Tensor) -> bool:
    return tensor.phase in ("backward", "update") and not tensor.is_rate
