"""Warns of tensors that are nearing the limit of their dtype, unless they are meant to be there."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...dialects.kinds import Role
from ...formats.side_file import Watched
from ...formats.tensors import LARGEST, NEAR_LIMIT
from ...store.index.columns import Array
from ...store.index.magnitudes import first_of_each_series
from ...store.index.sources import Frame
from ...structure.navigator import Navigator
from ..phrases import capitalized
from .tracked_tensors import kind_of, magnitude, named, op_of, shown_stack, stack_of

_WARNINGS = 3
_SAME = 0.01  # Sizes are in bits, that is log2 of the largest absolute value.
_EXACT = 1e-4


class _LargeTensor(NamedTuple):
    tensor: Watched
    bits: Array  # In the rows in which it was near the limit.
    step: int  # Of the highest.
    first_step: int


class OverflowWarning(NamedTuple):
    text: str
    step: int  # In which it first came near.
    frame: Frame | None
    dtype: str
    in_metric: bool


def overflow_warnings(navigator: Navigator) -> list[OverflowWarning]:
    """For the tensors that have come nearest to overflowing, the first on each line."""
    large = list(_large_tensors(navigator))
    deliberate, near = _DeliberateSizes(navigator, large), dict[object, tuple[float, OverflowWarning]]()
    for tensor, bits, step, first_step in (one for one in large if not deliberate.includes(one)):
        peak, largest, subject = magnitude(float(bits.max())), LARGEST[tensor.dtype], named(navigator, tensor)
        warning = (
            f"{capitalized(subject)} reached {peak:.3g} by step {step:,}, "
            f"which is nearing the limit of {tensor.dtype}, {largest:.3g}. It may soon overflow."
        )
        stack = shown_stack(navigator, tensor)
        place = subject if kind_of(navigator, tensor).role is Role.READ else stack.user_frame
        found = OverflowWarning(warning, first_step, stack.user_frame, tensor.dtype, stack.in_metric)
        near.setdefault(place, (peak / largest, found))
    ranked = sorted(near.values(), key=lambda one: (not one[1].in_metric, one[0], one[1].text), reverse=True)
    return [warning for _, warning in ranked[:_WARNINGS]]


def _large_tensors(navigator: Navigator) -> Iterator[_LargeTensor]:
    """Those of one series are in the order in which they are computed."""
    for history in first_of_each_series(reversed(navigator.recording.annotations.magnitudes)):
        peaks = np.nan_to_num(history.log2_peaks, nan=-math.inf, neginf=-math.inf)
        alarms = np.log2([LARGEST.get(t.dtype, math.inf) * NEAR_LIMIT.get(t.dtype, 1) for t in history.tensors])
        for column in np.flatnonzero(peaks.max(axis=0) >= alarms).tolist():
            own, tensor = peaks[:, column], history.tensors[column]
            is_near = own >= alarms[column]
            steps = int(history.last_steps[own.argmax()]), int(history.first_steps[is_near.argmax()])
            yield _LargeTensor(tensor, own[is_near], *steps)


class _DeliberateSizes:
    """Loss scaling drives values to the limit on purpose, and a huge constant is a mask."""

    def __init__(self, navigator: Navigator, large: list[_LargeTensor]) -> None:
        self._navigator, self._large = navigator, large

    def includes(self, large: _LargeTensor) -> bool:
        navigator, (tensor, bits, *_) = self._navigator, large
        op, stack = op_of(navigator, tensor), stack_of(navigator, tensor)
        is_backward = navigator.wiring.is_backward(op) if op else stack.gradient_depth is not None
        if tensor.dtype == "float16" and (is_backward or stack.in_loss_scaling or self._is_scale(large)):
            return True
        if is_backward and self._has_mask_at_limit:  # The gradient of a product with the mask is as large.
            return True
        if bits.max() - bits.min() > _SAME:
            return False
        peak = float(bits.max())
        headroom = math.log2(LARGEST[tensor.dtype]) - peak
        if abs(headroom) < _SAME or abs(headroom - 1) < _SAME or self._is_filled_in(peak):
            return True
        return any(abs(peak - constant) < _SAME for constant in self._constants)

    def _is_scale(self, large: _LargeTensor) -> bool:
        is_handed_on = kind_of(self._navigator, large.tensor).role in (Role.CAST, Role.READ, Role.PLACEHOLDER)
        return is_handed_on and bool((abs(large.bits - large.bits.round()) < _EXACT).all())

    def _is_filled_in(self, peak: float) -> bool:
        """A Python number has no record of its own. It shows in the first op that has a result of its size."""
        first = next(one for one in self._large if (abs(one.bits - peak) < _SAME).any())
        kind, size = kind_of(self._navigator, first.tensor), 2.0**peak
        is_round = math.isclose(size, float(f"{size:.1g}"), rel_tol=1e-3 if first.tensor.dtype == "float16" else _EXACT)
        is_steady = first.bits.max() - first.bits.min() <= _SAME
        return is_steady and (kind.takes_constants or (kind.role in (Role.MULTIPLY, Role.CAST) and is_round))

    @functools.cached_property
    def _has_mask_at_limit(self) -> bool:
        return any(abs(math.log2(LARGEST[one.tensor.dtype]) - one.bits.min()) < _SAME for one in self._large)

    @functools.cached_property
    def _constants(self) -> list[float]:
        recording = self._navigator.recording
        constants = [site for site, op in enumerate(recording.site_ops) if op and op.kind.role is Role.CONSTANT]
        sites, first = np.unique(recording.traces.site, return_index=True)
        healths = filter(None, recording.trace_healths(first[np.isin(sites, constants)].tolist()))
        return [math.log2(abs(extreme)) for health in healths for extreme in (health.min, health.max) if extreme]
