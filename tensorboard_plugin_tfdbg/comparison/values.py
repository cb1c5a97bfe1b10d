"""The values of the tensors that two tracks have in common, side by side."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..formats.tensors import LARGEST
from ..store.index.columns import Array
from .computations import Tensor
from .matching import Matching, Pair
from .spans import Stretch

EPSILON = {"float16": 2.0**-10, "bfloat16": 2.0**-7}  # Of the dtypes that are narrower than float32.
_SMALLEST, _SMALLEST_32 = {"float16": 2.0**-24}, 2.0**-126


class Values(NamedTuple):
    """Of one stretch of steps. Each array has a column for each pair, and all but `gaps` a row for each run."""

    peaks: Array  # Without the loss scale. NaN where there is no finite value to compare.
    scales: Array  # By which each was divided.
    is_bad: Array
    gaps: Array  # Relative to the larger peak.

    @property
    def is_known(self) -> Array:
        return np.asarray(~np.isnan(self.peaks).any(0))


class Pairs:
    """Those of a matching that both runs measured."""

    def __init__(self, matching: Matching) -> None:
        self.matching, self.tracks = matching, (matching.a, matching.b)
        self.all: list[Pair] = [pair for pair in matching.pairs if all(map(_is_compared, pair))]
        self.of_tensor: dict[Tensor, list[int]] = {}
        for index, pair in enumerate(self.all):
            for tensor in pair:
                self.of_tensor.setdefault(tensor, []).append(index)
        self.were_compared = np.zeros(len(self.all), bool)  # In any stretch so far,
        self.were_sized = np.zeros(len(self.all), bool)  # and by more than being finite.
        self.largest_gaps = np.zeros(len(self.all))
        self.was_scaled = False

        self.epsilons = self.each(lambda tensor: EPSILON.get(tensor.dtype or "", 0.0))
        self.recast = self.epsilons.max(0) * (self.epsilons[0] != self.epsilons[1])  # The error of a change of dtype.
        self.smallest = self.each(lambda tensor: _SMALLEST.get(tensor.dtype or "", _SMALLEST_32)).max(0)
        self.has_scaler = np.array([any(one.stack.scales_loss for one in track.tensors) for track in self.tracks])
        self.has_float16 = np.array([any(one.dtype == "float16" for one in track.tensors) for track in self.tracks])
        self.is_pooled_alike = np.equal(
            *self.each(lambda one: matching.a.pooled.get(one) or matching.b.pooled.get(one, 1))
        )
        self._is_resized = np.array([_is_resized(*pair) for pair in self.all], bool)
        self._numbers = self.each(lambda tensor: tensor.number).astype(np.int64)
        self._largest = self.each(lambda tensor: LARGEST.get(tensor.dtype or "", math.inf)).min(0)
        self._is_backward = self.each(lambda tensor: tensor.source.phase == "backward").astype(bool)

    def each(self, measure: Callable[[Tensor], float]) -> Array:
        return np.array([[measure(pair[side]) for pair in self.all] for side in (0, 1)]).reshape(2, -1)

    def values(self, stretch: Stretch) -> Values:
        rows = list(zip((stretch.a, stretch.b), self._numbers, strict=True))
        is_seen = np.all([row.is_seen[numbers] for row, numbers in rows], 0)
        if stretch.own != (0, 0):
            is_seen &= self.is_pooled_alike
        is_bad = np.array([row.is_bad[numbers] for row, numbers in rows]) & is_seen
        peaks = np.where(is_seen & ~is_bad, [row.peaks[numbers] for row, numbers in rows], np.nan)
        self.were_compared |= is_seen
        self.were_sized |= ~np.isnan(peaks).any(0)
        scales = np.where(self._is_backward, self._loss_scales(peaks)[:, None], 1)
        extremes = [row.extremes[:, numbers] for row, numbers in rows if row.extremes is not None]
        peaks = peaks / scales
        with np.errstate(all="ignore"):
            gaps = np.abs(peaks[0] - peaks[1])
            if len(extremes) == 2:
                gaps = np.fmax(gaps, np.abs(extremes[0] / scales[0] - extremes[1] / scales[1]).max(0))
            gaps = np.nan_to_num(gaps / peaks.max(0)).clip(max=1)
        gaps[(self.recast > 0) & (peaks.max(0) > self._largest)] = (
            0  # A mask's large number is chosen to fit the dtype.
        )
        if stretch.own == (0, 0):
            gaps[self._is_resized & is_seen] = 1
        self.largest_gaps = np.maximum(self.largest_gaps, gaps)
        return Values(peaks, scales, is_bad, gaps)

    def _loss_scales(self, peaks: Array) -> Array:
        """The factor that most gradients share, so a scale of the user's own is found too. The lower counts as 1."""
        scales, usable = np.ones(2), self._is_backward.all(0) & (peaks > 0).all(0)
        bits = float(np.median(np.log2(peaks[1, usable] / peaks[0, usable]))) if usable.any() else 0.0
        side = int(bits > 0)
        if abs(bits) > 0.9 and (self.has_scaler[side] or self.has_float16[side]):
            scales[side], self.was_scaled = 2.0 ** abs(round(bits) if abs(bits - round(bits)) < 0.02 else bits), True
        return scales


def _is_compared(tensor: Tensor) -> bool:
    return tensor.dtype is not None and not tensor.is_bookkeeping


def _is_resized(a: Tensor, b: Tensor) -> bool:
    """A batch or a weight of another size may well have the same extremes."""
    return all(one.size and (one.is_input or one.is_state) for one in (a, b)) and a.size != b.size
