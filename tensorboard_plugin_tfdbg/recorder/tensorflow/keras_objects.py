"""Keras's models, optimizers and metrics, found by the TensorFlow variables that they hold."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Collection, Iterator
from typing import Any

from ...formats.progress_records import MetricVariables
from ..core.live_objects import live_objects
from ..keras.internals import METRIC_CLASSES, MODEL_CLASSES, OPTIMIZER_CONSTRUCTORS
from . import internals
from .internals import tf


def model_of(handle_ids: Collection[int]) -> Any:
    """The smallest model that holds all those of these variables that any model holds, or None."""
    held = [(model, set(handle_ids_of(_weights(model)))) for model in _live(MODEL_CLASSES)]
    wanted = {key for _, own in held for key in own.intersection(handle_ids)}
    fitting = [(model, own) for model, own in held if wanted and wanted <= own]
    return min(fitting, key=lambda pair: len(pair[1]), default=(None,))[0]


def _weights(model: Any) -> list[Any]:
    with contextlib.suppress(ValueError, AttributeError):  # It is not built yet, or still being made.
        return list(model.trainable_weights)
    return []


def optimizers() -> list[Any]:
    """Of a wrapper and the optimizer inside it, only the wrapper."""
    live = _live({module: name for module, (name, _) in OPTIMIZER_CONSTRUCTORS.items()})
    inside = {id(_inner(optimizer)) for optimizer in live if _inner(optimizer) is not optimizer}
    return [optimizer for optimizer in live if id(optimizer) not in inside]


def counter_id(optimizer: Any) -> int | None:
    """The handle id of the variable that counts its updates."""
    return next(handle_ids_of([_counter(optimizer)]), None)


def iteration_before(optimizer: Any, steps: int) -> int | None:
    """The optimizer's count as it was so many steps ago. The host waits for the device."""
    if counter_id(optimizer) is None:
        return 0 if _counter(optimizer) is None and not steps and optimizer is not None else None
    inner = _inner(optimizer)
    if steps and inner is not optimizer and (good_steps := getattr(optimizer, "step_counter", None)) is not None:
        # Keras 3 does not count an update that loss scaling skips.
        unbroken = int(value_of(good_steps))
        if steps > max(unbroken, 1):
            return None
        steps = min(steps, unbroken)
    count = int(value_of(_counter(optimizer))) - steps
    return count // (getattr(inner, "gradient_accumulation_steps", None) or 1) if count >= 0 else None


def _inner(optimizer: Any) -> Any:
    return getattr(optimizer, "inner_optimizer", optimizer)


def _counter(optimizer: Any) -> Any:
    return getattr(_inner(optimizer), "_iterations", None)


def learning_rate_of(optimizer: Any) -> Any:
    """A variable, a schedule, a function or a number."""
    legacy = getattr(optimizer, "_hyper", {}).get("learning_rate")
    return getattr(optimizer, "_learning_rate", legacy)


def loss_scale_of(optimizer: Any) -> list[Any]:
    """Its variable, if it has one."""
    in_keras_2 = getattr(getattr(optimizer, "_loss_scale", None), "_current_loss_scale", None)
    return [one for one in (getattr(optimizer, "dynamic_scale", None), in_keras_2) if one is not None]


def value_of(variable: Any) -> float:
    handle = internals.handles_of(tensorflow_variable(variable))[0]
    with internals.without_op_callbacks(), internals.without_tape():
        return float(tf.raw_ops.ReadVariableOp(resource=handle, dtype=variable.dtype))


def metric_variables() -> MetricVariables:
    """A metric that holds others, such as all of a compiled model's, gives way to them."""
    metrics = []
    for metric in _live(METRIC_CLASSES):
        with contextlib.suppress(AttributeError):  # It is still being made.
            metrics.append((str(metric.name), list(handle_ids_of(metric.variables)), _holds_metrics(metric)))
    metrics.sort(key=lambda metric: (-len(metric[1]), -metric[2]))
    return MetricVariables({key: name for name, keys, _ in metrics for key in keys})


def _holds_metrics(metric: Any) -> bool:
    return type(metric).__module__.endswith(".compile_utils")


def tensorflow_variable(variable: Any) -> Any:
    return variable if isinstance(variable, tf.Variable) else getattr(variable, "_value", None)


def handle_ids_of(variables: Collection[Any]) -> Iterator[int]:
    for variable in map(tensorflow_variable, variables):
        if isinstance(variable, tf.Variable):
            yield from map(internals.tensor_id, internals.handles_of(variable))


def _live(classes: dict[str, str]) -> list[Any]:
    """Also those from before recording began."""
    kinds = (getattr(sys.modules.get(module), name, None) for module, name in classes.items())
    return live_objects(*filter(None, kinds))
