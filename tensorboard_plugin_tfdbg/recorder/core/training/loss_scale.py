"""Tells a loss scale from the product that is differentiated, so that it needs no optimizer's help."""

from __future__ import annotations

import math

from ....store.index.columns import Array
from .history import LOSS, LOSS_SCALE

_LOWEST_SCALE = 128  # A smaller factor is a weight of the loss.


class LossScale:
    def __init__(self) -> None:
        self._is_scaled: bool | None = None  # The first step that has a finite loss decides.
        self._scale = math.nan

    def remove_from(self, values: Array, is_bad: Array, gradients: list[int]) -> None:
        """The plan has left the target in the column of the loss, and its factor in that of the scale."""
        target, factor = float(values[LOSS]), float(values[LOSS_SCALE])
        if factor and 0 < (ratio := target / factor) < 1e300:
            power = 2.0 ** round(math.log2(ratio))
            is_power = math.isclose(ratio, power, rel_tol=2e-3)
            self._scale = power if is_power else ratio
            if self._is_scaled is None:
                self._is_scaled = ratio >= _LOWEST_SCALE and (is_power or math.isclose(ratio, round(ratio, -2)))
        if self._is_scaled:
            values[LOSS], is_bad[LOSS] = factor, is_bad[LOSS_SCALE]
            values[gradients] /= self._scale
            values[LOSS_SCALE], is_bad[LOSS_SCALE] = self._scale, is_bad[gradients].any()
        else:
            values[LOSS_SCALE], is_bad[LOSS_SCALE] = math.nan, False
