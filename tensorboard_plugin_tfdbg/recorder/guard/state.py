"""The variables that guarded steps use: finding them, keeping their values, and checking them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...diagnosis import op_kinds
from ...formats.health import BAD, flags_of
from ...store.columns import Array
from .. import hooks, internals
from ..eager import health_of_tensor
from ..events import Watcher
from ..instrument.selection import FLOATS
from ..internals import Function, tf
from .errors import refusal

# By the id of each variable's handle. Reading copies nothing: TensorFlow copies a buffer when it next writes to it.
Values = dict[int, Any]
READS_ITERATOR = "the step takes its batch from an iterator, so pass it the batch instead"


class _Variable(NamedTuple):
    handle: Any
    dtype: Any
    size_in_bytes: int


class State(Watcher):
    def __init__(self) -> None:
        self.first_values: Values = {}  # Of variables that were found since it was last emptied.
        self.initially_bad: dict[int, int] = {}  # Flags of those that held NaN or Inf when they were found.
        self._variables: dict[int, _Variable] = {}
        self._written: set[int] = set()
        self._written_outside: set[int] = set()
        self._known_calls: set[tuple[object, ...]] = set()
        self._own_iterators: set[int] = set()
        self._stepping_thread: threading.Thread | None = None
        self._totals: tuple[list[int], Any] | None = None
        self.size_in_bytes = 0  # Of those that steps write. The others cost nothing to keep.

    @contextlib.contextmanager
    def stepping(self) -> Iterator[None]:
        self._stepping_thread = threading.current_thread()
        self._own_iterators.clear()
        try:
            yield
        finally:
            self._stepping_thread = None

    @property
    def is_stepping(self) -> bool:
        thread = threading.current_thread()
        return self._stepping_thread is not None and (
            thread is self._stepping_thread or internals.is_replica_thread(thread)
        )

    def before_call(self, function: Function, inputs: Sequence[Any]) -> None:
        resources = internals.resources_of(function)
        ids = [internals.tensor_id(inputs[position]) for position in resources.positions]
        if not self.is_stepping:
            self._written_outside.update(key for key, written in zip(ids, resources.written, strict=True) if written)
        elif (function.name, *ids) not in self._known_calls:
            handles = [inputs[position] for position in resources.positions]
            found = [self.adopt(handle, written) for handle, written in zip(handles, resources.written, strict=True)]
            outside = [key for key, is_variable in zip(ids, found, strict=True) if not is_variable]
            if resources.reads_iterator and set(outside) - self._own_iterators:
                raise refusal(READS_ITERATOR)
            if not any(internals.variable_dtype(handles[ids.index(key)]) for key in outside):  # Or uninitialised.
                self._known_calls.add((function.name, *ids))

    def after_op(self, op_type: str, inputs: Sequence[Any]) -> None:
        count = op_kinds.variables_written(op_type)
        if not self.is_stepping:
            self._written_outside.update(map(internals.tensor_id, inputs[:count]))
        elif count or op_type in op_kinds.READS:
            for handle in inputs[: count or 1]:
                self.adopt(handle, bool(count))
        elif op_type == "MakeIterator":
            self._own_iterators.add(internals.tensor_id(inputs[1]))
        elif op_type.startswith("IteratorGetNext") and internals.tensor_id(inputs[0]) not in self._own_iterators:
            raise refusal(READS_ITERATOR)

    def adopt(self, handle: Any, written: bool = False) -> bool:
        """False if it is no variable, or has no value yet."""
        key = internals.tensor_id(handle)
        if key not in self._variables:
            dtype = internals.variable_dtype(handle)
            with hooks.heard_only_by():
                try:  # Reading one that has no value yet would give an empty tensor.
                    if dtype is None or not tf.raw_ops.VarIsInitializedOp(resource=handle):
                        return False
                    value = tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)
                except tf.errors.OpError:
                    return False
            self._variables[key] = _Variable(handle, dtype, size_in_bytes(value))
            self.first_values[key] = value
            flags = flags_of(health_of_tensor(value)) & BAD
            self.initially_bad.update({key: flags} if flags else {})
        if written and key not in self._written:
            self._written.add(key)
            self.size_in_bytes += self._variables[key].size_in_bytes
            self._totals = None
        return True

    def read(self, keys: Iterable[int] | None = None) -> Values:
        chosen = ((key, self._variables[key]) for key in (self._variables if keys is None else keys))
        return {key: tf.raw_ops.ReadVariableOp(resource=one.handle, dtype=one.dtype) for key, one in chosen}

    def assign(self, values: Values) -> None:
        for key, value in values.items():
            tf.raw_ops.AssignVariableOp(resource=self._variables[key].handle, value=value)

    def changes_from_outside(self) -> Values:
        """What was assigned since the last step, as by a learning rate schedule or a reset of the metrics."""
        changed, self._written_outside = self._written_outside & self._variables.keys(), set()
        return self.read(changed)

    def check(self) -> tuple[Array, dict[int, int]]:
        """A total for each variable that steps write, which also tells two runs apart, and the flags of bad ones."""
        if self._totals is None:
            keys = [key for key in self._variables if key in self._written and self._variables[key].dtype in FLOATS]
            self._totals = keys, _totals_function([self._variables[key] for key in keys]) if keys else None
        keys, function = self._totals
        totals = internals.array_of(function()) if keys else np.empty(0)
        if np.isfinite(totals).all():
            return totals, {}
        suspects = self.read(keys[index] for index in np.flatnonzero(~np.isfinite(totals)))  # A total may overflow.
        flags = {key: flags_of(health_of_tensor(value)) & BAD for key, value in suspects.items()}
        return totals, {key: own for key, own in flags.items() if own}


def _totals_function(variables: Sequence[_Variable]) -> Any:
    def total(variable: _Variable) -> Any:
        value = tf.raw_ops.ReadVariableOp(resource=variable.handle, dtype=variable.dtype)
        with tf.device(variable.handle.device):
            summed = tf.reduce_sum(tf.cast(value, tf.float32) if value.dtype.size == 2 else value)
            return tf.cast(tf.abs(summed) if summed.dtype.is_complex else summed, tf.float64)

    function = tf.function(lambda: tf.stack(list(map(total, variables))), autograph=False)
    return internals.flat_caller(function.get_concrete_function())


def size_in_bytes(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return int(value.nbytes)
    if not isinstance(value, tf.Tensor):
        return 0
    if value.dtype == tf.string:
        return sum(map(len, np.ravel(internals.array_of(value))))
    return int(value.shape.num_elements() * value.dtype.size)
