"""The variables that one guard's steps use: reading them, and putting them back."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ....formats.health import BAD, flags_of
from ...core.live_objects import live_objects
from ...guard.interface import State, Values
from .. import hooks, internals
from ..instrument.measuring import health_of_tensor
from ..instrument.probe_selection import FLOATS
from ..internals import tf
from .nests import on_host, size_in_bytes
from .private_apis import replica_group


class Variable(NamedTuple):
    handle: Callable[[], Any]  # A weak reference, so that no guard keeps a model's memory.
    dtype: Any
    device: str
    group: int  # Equal for the replicas of a mirrored variable.
    size_in_bytes: int


class VariableState(State):
    """By the ids of their handles. Reading copies nothing: TensorFlow copies a buffer when it next writes to it.

    Only variables that steps write count towards its size, since the others cost nothing to keep.
    """

    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.variables: dict[int, Variable] = {}
        self.written: set[int] = set()
        self.untrainable: set[int] = set()
        self.known_calls: set[tuple[object, ...]] = set()
        self.implied: set[int] = set()  # Those that cannot go bad unless another does too, in the same step.
        self.revision = 0  # Of the set of those that steps write.
        self._unused: dict[int, tuple[Variable, Any]] = {}  # By any step so far. With their values.
        self._written_outside: set[int] = set()
        self._groups: set[int] = set()
        self._freed: list[int] = []
        self._trains: tuple[int, bool] = (0, False)

    @property
    def trains(self) -> bool:
        if self._trains[0] != self.revision:
            self._trains = self.revision, bool(self.trainable)
        return self._trains[1]

    @property
    def trainable(self) -> set[int]:
        return self.written_floats().keys() - self.untrainable

    def written_floats(self) -> dict[int, Variable]:
        return {key: one for key, one in self.variables.items() if key in self.written and one.dtype in FLOATS}

    def expect_eager_writes(self) -> None:
        """An eager op is seen only after it has run, which is too late for a write. So every value is held."""
        for variable in live_objects(tf.Variable):
            for handle in internals.handles_of(variable):
                key = internals.tensor_id(handle)
                self.untrainable.update(() if variable.trainable else (key,))
                if key not in self.variables and (found := self._look_at(handle)):
                    self._unused[key] = found

    def release(self) -> None:
        """Of every value that it holds."""
        self.first_values, self._unused = {}, {}

    def adopt(self, handle: Any, written: bool = False, *, just_updated: bool = False) -> bool:
        """False if it is no variable, or has no value yet."""
        key = internals.tensor_id(handle)
        if key not in self.variables:
            is_too_late = just_updated and key not in self._unused  # To tell what it held before.
            if not (found := self._unused.pop(key, None) or self._look_at(handle)):
                return False
            self.variables[key], self.first_values[key] = found
            with hooks.heard_only_by():
                flags = flags_of(health_of_tensor(found[1])) & BAD
            self.initially_bad.update({key: flags} if flags and not is_too_late else {})
        if written and key not in self.written:
            self.written.add(key)
            self._count(self.variables[key])
            if not self.fits:
                self.first_values = {}
            elif key in self.first_values:
                self.first_values[key] = on_host(self.first_values[key])
        return True

    def note_outside(self, written: set[int]) -> None:
        self._written_outside |= (self.variables.keys() & written) | (self._unused.keys() & written)

    def changes_from_outside(self) -> Values:
        if self._freed:
            self.drop_freed()
        changed, self._written_outside = self._written_outside, set()
        for key in changed & self._unused.keys():
            variable = self._unused[key][0]
            self._unused[key] = variable, _value_of(variable)
        return self.read(changed & self.variables.keys())

    def read(self, keys: Iterable[int] | None = None) -> Values:
        """The values stay on their devices."""
        values = ((key, _value_of(self.variables[key])) for key in (self.variables if keys is None else keys))
        return {key: value for key, value in values if value is not None}

    def stored(self, values: Values) -> Values:
        """With what steps write in host memory, and once for all replicas that agree."""
        stored, firsts = dict(values), Values()
        for key in self.written & values.keys():
            value = on_host(values[key])
            first = firsts.setdefault(self.variables[key].group, value)
            stored[key] = first if first is value or _are_identical(first, value) else value
        return stored

    def assign(self, values: Values) -> None:
        for key, value in values.items():
            if key in self.variables and (handle := self.variables[key].handle()) is not None:
                tf.raw_ops.AssignVariableOp(resource=handle, value=value)

    def _look_at(self, handle: Any) -> tuple[Variable, Any] | None:
        key, dtype, freed = internals.tensor_id(handle), internals.variable_dtype(handle), self._freed
        with hooks.heard_only_by():
            try:  # Reading one that has no value yet would give an empty tensor.
                if dtype is None or not tf.raw_ops.VarIsInitializedOp(resource=handle):
                    return None
                value = tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)
            except tf.errors.OpError:
                return None
        reference = weakref.ref(handle, lambda _: freed.append(key))
        return Variable(reference, dtype, handle.device, replica_group(handle) or -key, size_in_bytes(value)), value

    def _count(self, variable: Variable) -> None:
        self.size_in_bytes += variable.size_in_bytes * (variable.group not in self._groups)
        self._groups.add(variable.group)
        self.revision += 1

    def drop_freed(self) -> None:
        while self._freed:
            key = self._freed.pop()
            self._unused.pop(key, None)
            self.variables.pop(key, None)
        if self.written - self.variables.keys():
            self.written &= self.variables.keys()
            self.size_in_bytes, self._groups, self.revision = 0, set(), self.revision + 1
            for key in self.written:
                self._count(self.variables[key])


def _value_of(variable: Variable) -> Any:
    handle = variable.handle()
    return None if handle is None else tf.raw_ops.ReadVariableOp(resource=handle, dtype=variable.dtype)


def _are_identical(first: Any, second: Any) -> bool:
    if not first.dtype.is_numpy_compatible or first.shape != second.shape:
        return False
    return np.asarray(internals.array_of(first)).tobytes() == np.asarray(internals.array_of(second)).tobytes()
