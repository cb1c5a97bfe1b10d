"""Finds a tensor that has left its dtype's range in one run alone. That counts however far the runs have drifted."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..dialects.kinds import Role
from ..formats.tensors import SMALLEST_NORMAL_FLOAT16
from ..store.index.columns import Array
from .computations import Tensor
from .values import Pairs, Values

_FEW_STEPS = 2  # Of float16's smallest. If the largest element has no more, most others are 0.
_FAR_OFF = 0.5


class Breakdown(NamedTuple):
    pair: int
    side: int  # The run that has it.
    is_underflow: bool


class Breakdowns:
    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._is_gradient = pairs.each(lambda tensor: tensor.uses_gradient).astype(bool)
        is_half = pairs.each(lambda tensor: tensor.dtype == "float16").astype(bool)
        # A gradient that has underflowed may first be measured after its cast to float32.
        is_half |= self._is_gradient & pairs.has_float16[:, None]
        self._may_underflow = is_half & ~is_half[::-1]
        self._has_layers = any(tensor.kind.is_linear_map for tensor in pairs.matching.b.tensors)

    def is_update_skipped(self, values: Values) -> bool:
        """Loss scaling lets gradients overflow on purpose."""
        return bool((values.is_bad & self._is_gradient & self._pairs.has_scaler[:, None]).any())

    def first(self, values: Values) -> Breakdown | None:
        """The first that has a consequence. A mask of -Inf has none, nor has an epsilon that is not needed."""
        pairs = self._pairs
        own, wanted = values.peaks * values.scales, values.peaks[::-1] * values.scales
        is_zero = (own == 0) & (wanted > 0)
        is_coarse = (np.maximum(own, wanted) <= _FEW_STEPS * pairs.smallest) & (values.gaps > 0)
        underflows = self._may_underflow & ((is_zero & (wanted < SMALLEST_NORMAL_FLOAT16)) | is_coarse)
        if self.is_update_skipped(values):
            underflows &= ~self._is_gradient
        is_bad = values.is_bad & ~values.is_bad[::-1] & ~(self._is_gradient & pairs.has_scaler[:, None])
        is_lost = is_bad | is_zero | underflows
        for index, side in np.argwhere((is_bad | underflows).T).tolist():
            found = Breakdown(index, side, not is_bad[side, index])
            if self._matters(found, is_lost[side], values):
                return found
        return None

    def _matters(self, found: Breakdown, is_lost: Array, values: Values) -> bool:
        """Whether it reaches a variable or a result, or puts another tensor far off."""
        start, is_known = self._pairs.all[found.pair][found.side], values.is_known | is_lost
        pending, seen = [start], {start}
        # Some gradients are mere rounding noise, as that of a bias before batch normalisation. A kernel's never is.
        is_noise = found.is_underflow and start.uses_gradient and self._has_layers and not _is_of_kernel(start)
        has_ended = False
        while pending:
            tensor = pending.pop()
            is_noise &= not tensor.kind.is_linear_map
            has_ended |= not tensor.children or bool(tensor.kind.variables_written)
            for child in tensor.children:
                if child in seen or child.is_bookkeeping:
                    continue
                seen.add(child)
                known = [index for index in self._pairs.of_tensor.get(child, ()) if is_known[index]]
                if is_lost[known].any() or child.kind.variables_written or not (known or _absorbs(found, start, child)):
                    pending.append(child)
                elif (values.gaps[known] > _FAR_OFF).any() and (start.uses_gradient or not child.uses_gradient):
                    has_ended = True
        return has_ended and not is_noise


def _absorbs(found: Breakdown, start: Tensor, unmeasured: Tensor) -> bool:
    """A tiny term is not missed in a sum, and a tiny forward value is taken not to be missed in a gradient."""
    is_sum = unmeasured.kind.is_affine or unmeasured.kind.role is Role.SUBTRACT
    return found.is_underflow and not start.uses_gradient and (is_sum or unmeasured.uses_gradient)


def _is_of_kernel(tensor: Tensor) -> bool:
    while tensor.phase != "backward" or tensor.kind.only_copies or tensor.hands_on:
        if (parent := next((one for one in tensor.parents if one.uses_gradient), None)) is None:
            break
        tensor = parent
    return tensor.kind.is_linear_map
