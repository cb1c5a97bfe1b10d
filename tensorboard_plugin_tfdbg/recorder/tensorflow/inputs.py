"""What a step is given, in TensorFlow and Keras: its batch, and its learning rate."""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Collection
from typing import Any

import numpy as np

from ...dialects.tensorflow.dialect import TENSORFLOW
from ...store.index.columns import Array
from ..core.framework import RateSource
from ..keras.internals import BATCH_PARTS, STEP_FUNCTIONS
from . import internals, keras_objects
from .instrument.measuring import part_of
from .internals import Function, tf

dialect = TENSORFLOW
_names: weakref.WeakKeyDictionary[Any, list[str]] = weakref.WeakKeyDictionary()


def argument_names(function: Function) -> list[str]:
    """Such as "x/price". Keras passes a whole batch as one argument, whose parts have usual names."""
    graph = function.graph
    if graph not in _names:
        own, (given, named) = internals.argument_names(function), graph.structured_input_signature or ((), {})
        parameters = list(function.function_type.parameters)
        if graph.name in STEP_FUNCTIONS and given and isinstance(given[0], tuple):
            given, parameters = given[0], list(BATCH_PARTS)
        names = [
            "/".join(map(str, (name, *path))) + f" (part {part})" * (len(parts) > 1)
            for name, argument in zip(parameters, given, strict=False)
            for path, leaf in internals.with_paths(argument)
            if isinstance(leaf, tf.TypeSpec) and (parts := tf.nest.flatten(leaf, expand_composites=True))
            for part in range(len(parts))
        ]
        _names[graph] = names if len(names) == len(own) and not named else own
    return _names[graph]


def size_in_bytes(tensor: Any) -> int | None:
    if isinstance(tensor, np.ndarray):
        return tensor.nbytes if tensor.dtype.kind in "iuf" else None
    size = _element_size(tensor.dtype)
    return None if size is None else size * internals.element_count(tensor)


@functools.cache
def _element_size(dtype: Any) -> int | None:
    return int(dtype.size) if dtype.is_floating or dtype.is_integer else None


def as_array(tensor: Any) -> Array:
    array = np.asarray(tensor if isinstance(tensor, np.ndarray) else internals.array_of(tensor))
    return array if array.dtype.kind in "iuf" and array.dtype.isbuiltin != 2 else array.astype(np.float32)


def sample_of_weight(handle: Any, most: int) -> Array:
    with internals.without_op_callbacks(), internals.without_tape(), tf.device(handle.device):
        value = tf.raw_ops.ReadVariableOp(resource=handle, dtype=internals.variable_dtype(handle))
    stride = -(-internals.element_count(value) // most) | 1  # An even one might keep to one column.
    return np.array(part_of(value, (slice(None, None, stride),), flat=True).real, np.float64)


def rate_source(handle_ids: Collection[int]) -> RateSource | None:
    optimizers = keras_objects.optimizers()
    used = [one for one in optimizers if keras_objects.counter_id(one) in handle_ids] if handle_ids else optimizers
    if len(used) != 1:
        return None
    optimizer = getattr(used[0], "inner_optimizer", used[0])
    rate, count = keras_objects.learning_rate_of(optimizer), keras_objects.iteration_before(used[0], 0)
    default = getattr(inspect.signature(type(optimizer)).parameters.get("learning_rate"), "default", None)
    default = default if isinstance(default, float) else None
    # A schedule of the program's own is not called, since it may keep a count or write a variable.
    if callable(rate) and type(rate).__module__.startswith(("keras.", "tf_keras.")) and count is not None:
        schedule = functools.partial(_scheduled, rate, count)
        return RateSource(schedule(0), default, schedule=schedule)
    variable = keras_objects.tensorflow_variable(rate)
    if variable is None:
        return RateSource(rate, default) if isinstance(rate, float) else None
    return RateSource(keras_objects.value_of(rate), default, next(keras_objects.handle_ids_of([rate]), None))


def _scheduled(schedule: Any, count: int, steps_ago: int) -> float:
    with internals.without_op_callbacks(), internals.without_tape():
        return float(schedule(tf.constant(max(0, count - steps_ago), tf.int64)))
