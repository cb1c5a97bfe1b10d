"""The state of a pure step, which the guard holds between calls as if it were variables."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ....formats.health import BAD, NAN, flags_of, health_of_array
from ....store.index.columns import Array
from ...core.call_sites import CallSite
from ...guard.interface import CheckResult, State, Values, bad_values_in
from .. import hooks
from ..instrument.stepwise import ours
from ..tracing.bodies import is_float

_copy = ours(lambda *arrays: [jnp.copy(one) for one in arrays])
_squares = ours(lambda *arrays: jnp.stack([jnp.sum(jnp.square(jnp.abs(one).astype(jnp.float32))) for one in arrays]))


def copied(values: Sequence[Any]) -> list[Any]:
    """Out of the reach of a donation, and of a program that fills the same NumPy array again."""
    on_devices = [one for one in values if isinstance(one, jax.Array)]
    is_together = len({frozenset(one.sharding.device_set) for one in on_devices}) == 1
    copies = iter(_copy(*on_devices) if is_together else [_copy(one)[0] for one in on_devices])
    return [
        next(copies) if isinstance(one, jax.Array) else one.copy() if isinstance(one, np.ndarray) else one
        for one in values
    ]


def size_of(values: Iterable[Any]) -> int:
    return sum(getattr(one, "nbytes", 0) for one in values)


class ArrayState(State):
    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.values: Values = {}
        self.site = CallSite(())  # Of the latest call.
        self.is_donated = self.is_trained = False
        self._changes: Values = {}

    @property
    def trains(self) -> bool:
        return self.is_trained

    def take(self, given: Values) -> None:
        """What the program passes to a step, which is usually what the step before returned."""
        if fresh := {key: one for key, one in given.items() if key not in self.values}:
            self.initially_bad.update(bad_flags(fresh))
            self.size_in_bytes += size_of(fresh.values())
        self._changes = {key: one for key, one in given.items() if self.values.get(key, one) is not one}
        self.values.update(given)

    def changes_from_outside(self) -> Values:
        changes, self._changes = self._changes, {}
        return self.read(changes)

    def read(self, keys: Iterable[int] | None = None) -> Values:
        values = dict(self.values) if keys is None else {key: self.values[key] for key in keys}
        is_at_risk = self.is_donated or any(isinstance(one, np.ndarray) for one in values.values())
        return dict(zip(values, copied(list(values.values())), strict=True)) if is_at_risk else values

    def assign(self, values: Values) -> None:
        self.values.update(values)
        for key, value in values.items() if hooks.is_in_replay() else ():
            hooks.tell_of_assignment(key, value, self.site)


@dataclass
class Check(CheckResult):
    squares: Mapping[int, tuple[float, int]] = field(default_factory=dict)  # Their sum and their number, by variable.

    def differs_from(self, other: Any) -> bool:
        pairs = ((own[0], other.squares[key][0]) for key, own in self.squares.items() if key in other.squares)
        return any(math.isfinite(one) and not math.isclose(one, two, rel_tol=1e-3) for one, two in pairs)

    def root_mean_squares(self, keys: Sequence[int]) -> Array:
        sums = (self.squares.get(key, (math.nan, 1)) for key in keys)
        return np.sqrt([total / count for total, count in sums])


class Sums:
    """One for each array, which the device computes in its own time. Only an array whose sum is bad is looked at."""

    def __init__(self, variables: Values, results: Sequence[Any]) -> None:
        self._variables, self._results = (
            {key: one for key, one in own if _has_floats(one)} for own in (variables.items(), enumerate(results))
        )
        arrays = [*self._variables.values(), *self._results.values()]
        self._on_device = _squares(*arrays) if arrays else ()

    @functools.cached_property
    def _fetched(self) -> list[float]:
        return list(np.asarray(self._on_device).tolist())

    def are_finite(self) -> bool:
        """The host waits for them."""
        return math.isfinite(sum(self._fetched))

    def check(self) -> Check:
        pairs = zip(self._variables.items(), self._fetched, strict=False)
        found = Check(set(), squares={key: (total, one.size) for (key, one), total in pairs})
        if not self.are_finite():
            is_suspect = iter([not math.isfinite(total) for total in self._fetched])
            in_variables, in_results = (
                bad_flags({key: one for key, one in own.items() if next(is_suspect)})
                for own in (self._variables, self._results)
            )
            found.bad = bad_values_in("variable", in_variables) | bad_values_in("result", in_results)
            large = {key: flags & ~NAN for key, flags in in_results.items() if self._results[key].size > 1}
            found.possible_masks = bad_values_in("result", large)
        return found


def is_gone(value: Any) -> bool:
    """It has been donated."""
    return isinstance(value, jax.Array) and value.is_deleted()


def _has_floats(value: Any) -> bool:
    return is_float(getattr(value, "dtype", None)) and value.size > 0


def bad_flags(values: Values) -> dict[int, int]:
    flags = {
        key: flags_of(health_of_array(np.asarray(one), "")) & BAD for key, one in values.items() if _has_floats(one)
    }
    return {key: own for key, own in flags.items() if own}
