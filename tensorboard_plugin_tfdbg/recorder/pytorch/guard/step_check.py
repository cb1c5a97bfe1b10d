"""Checks what a step leaves behind. Each tensor is reduced to its norm, and the host fetches those at once."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....formats.health import NAN, NEG_INF, POS_INF
from ....store.index.columns import Array
from ...guard.interface import CheckResult, bad_values_in
from .. import internals, measuring
from ..internals import torch
from ..measuring import FLOATS
from . import nests, private_apis
from .nests import Tensor
from .state import TrainingState

# Of an optimizer's state, these cannot go bad unless the weight does too, in the same step.
_IMPLIED = frozenset({"step", "exp_avg", "momentum_buffer"})
_ROUNDING = 1e-3


@dataclass
class Norms(CheckResult):
    keys: Sequence[int] = ()  # Of the variables.
    values: Array = field(default_factory=lambda: np.empty(0))  # Their root mean squares.

    def differs_from(self, other: Any) -> bool:
        return not np.allclose(self.values, other.root_mean_squares(self.keys), _ROUNDING, equal_nan=True)

    def root_mean_squares(self, keys: Sequence[int]) -> Array:
        by_key = dict(zip(self.keys, self.values.tolist(), strict=True))
        return np.array([by_key.get(key, math.nan) for key in keys])


class Check:
    def __init__(self, state: TrainingState) -> None:
        self._state = state
        self._keys: Sequence[int] = ()
        self._constant: dict[int, tuple[object, int]] = {}  # Such as masks: their versions, and their flags.
        self._fetched: tuple[int, dict[int, float]] = 0, {}  # Of the last results, their scalars.

    def __call__(self, results: Any = None) -> Norms:
        state, flags = self._state, dict[int, int]()
        with internals.unseen():
            own = {key: one for key, one in state.tensors() if _has_floats(one)}
            for key, (version, known) in self._constant.items():
                if key in own and state.slots[key].version == version:
                    flags[key] = known
                    del own[key]
            moments = [(key, one) for key, optimizer in state.live_optimizers().items() for one in _moments(optimizer)]
            given = nests.leaves(results, (Tensor, float, np.floating, np.ndarray))
            returned = {place: one for place, one in enumerate(map(_dense, given)) if _has_floats(one)}
            tensors = [*own.values(), *(one for _, one in moments), *returned.values()]
            numbers = _reduced(tensors)
            first_result, places = len(own) + len(moments), list(returned)
            in_results: dict[int, int] = {}
            for place in np.flatnonzero(~np.isfinite(numbers)).tolist():  # A norm may only have overflowed.
                found = _flags(tensors[place])
                if place >= first_result:
                    in_results[places[place - first_result]] = found
                else:
                    key = [*own, *(key for key, _ in moments)][place]
                    flags[key] = flags.get(key, 0) | found
                    if key in own and key not in state.weights and found == state.initially_bad.get(key):
                        self._constant[key] = state.slots[key].version, found
        scalars = zip(returned.values(), numbers[first_result:].tolist(), strict=True)
        self._fetched = id(results), {id(one): number for one, number in scalars if one.numel() == 1}
        self._keys = keys if (keys := tuple(own)) != self._keys else self._keys
        values = np.abs(numbers[: len(own)]) / np.sqrt([one.numel() for one in own.values()])
        bad = bad_values_in("result", in_results)
        masks = {one for one in bad if one.kind != NAN and returned[one.key].numel() > 1}
        return Norms(bad | bad_values_in("variable", flags), masks, self._keys, values)

    def fetched(self, results: Any, tensor: Any) -> float | None:
        """A scalar among the results that were just checked, so that the host need not wait for it again."""
        return self._fetched[1].get(id(tensor)) if self._fetched[0] == id(results) else None

    def forget_results(self) -> None:
        self._fetched = 0, {}


def flags_of(tensors: dict[Any, Any]) -> dict[Any, int]:
    """Of those that hold NaN or Inf."""
    with internals.unseen():
        floats = {key: dense for key, one in tensors.items() if _has_floats(dense := _dense(one))}
        suspects = (
            key for key, one in zip(floats, _reduced(list(floats.values())), strict=True) if not np.isfinite(one)
        )
        return {key: flags for key in suspects if (flags := _flags(floats[key]))}


def _dense(value: Any) -> Any:
    if isinstance(value, Tensor):
        return internals.dense_part(value)
    return torch.tensor(array) if (array := np.asarray(value)).dtype.kind == "f" else None


def _has_floats(tensor: Any) -> bool:
    return tensor is not None and tensor.dtype in FLOATS and tensor.numel() > 0


def _moments(optimizer: Any) -> list[Any]:
    own = (one for state in optimizer.state.values() if isinstance(state, dict) for one in state.items())
    tensors = (one for name, one in own if name not in _IMPLIED and type(one) is Tensor)
    return [one for one in tensors if _has_floats(one) and not one.is_sparse]


def _reduced(tensors: Sequence[Any]) -> Array:
    """The norm of each, or its one element."""
    groups = defaultdict[tuple[Any, Any, bool], list[int]](list)
    for place, tensor in enumerate(tensors):
        groups[tensor.device, tensor.dtype, tensor.numel() == 1 and not tensor.is_complex()].append(place)
    vectors, numbers = [], np.empty(len(tensors))
    for (_, dtype, is_scalar), places in groups.items():
        own, wide = [tensors[place] for place in places], torch.float32 if dtype.itemsize < 4 else None
        parts = [one.reshape(()) for one in own] if is_scalar else private_apis.norms(own, wide)
        vectors.append(torch.stack(parts))
    for places, vector in zip(groups.values(), measuring.fetch([], vectors), strict=True):
        numbers[places] = vector
    return numbers


def _flags(tensor: Any) -> int:
    tensor = torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor
    found = torch.stack([tensor.isnan().any(), tensor.isneginf().any(), tensor.isposinf().any()]).tolist()
    return sum(kind for kind, is_there in zip((NAN, NEG_INF, POS_INF), found, strict=True) if is_there)
