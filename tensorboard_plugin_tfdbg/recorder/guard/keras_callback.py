"""`tfdbg.GuardCallback`."""

from __future__ import annotations

import functools
import os
import weakref
from collections.abc import Callable
from typing import Any

import keras

from ..internals import tf
from .errors import refusal
from .guardian import DEFAULT_LIMIT, Guardian, OnFailure, Settings, refuse_unless_local
from .journal import Step

_PARTS = ("x", "y", "sample_weight")


class GuardCallback(keras.callbacks.Callback):  # type: ignore[misc]
    """Guards `fit`. If a step leaves NaN or Inf in its logs or variables, it is replayed and explained."""

    def __init__(
        self,
        logdir: str | os.PathLike[str],
        *,
        on_failure: OnFailure = "raise",
        max_skips: int = 3,
        snapshot_every: int = 100,
        memory_limit: int = DEFAULT_LIMIT,
        disk_limit: int = DEFAULT_LIMIT,
    ) -> None:
        super().__init__()
        self._guardian = Guardian(logdir, Settings(on_failure, max_skips, snapshot_every, memory_limit, disk_limit))
        self._steps = 0
        self._counted_for: Callable[[], object] = lambda: None

    def on_train_begin(self, logs: object = None) -> None:
        model, guardian = self.model, self._guardian
        if not hasattr(keras, "ops") or keras.backend.backend() != "tensorflow":
            raise refusal("only Keras 3 on TensorFlow lets fit be given one batch at a time")
        refuse_unless_local(model.distribute_strategy)
        self._unguarded = getattr(model.train_function, "unguarded", model.train_function)
        if "_make_function" not in getattr(self._unguarded, "__qualname__", ""):
            raise refusal("the model's train_function is not the one of Keras 3.7 or later, which takes single batches")
        if self._counted_for() is not model:
            self._steps, self._counted_for = 0, weakref.ref(model)
        guardian.forget()
        guardian.model, guardian.has_stopped = model, False
        if model.run_eagerly:
            guardian.adopt_all_variables()
        self._logs: Any = {}

    def on_train_batch_begin(self, batch: int, logs: object = None) -> None:
        """For this one call, so that however `fit` ends, the model is left with its own function."""
        if not getattr(self.model.train_function, "unguarded", None):
            guarded = functools.partial(self._train)
            guarded.unguarded = self._unguarded  # type: ignore[attr-defined]
            _set_train_function(self.model, guarded)

    def on_train_end(self, logs: object = None) -> None:
        self._guardian.forget()
        self._guardian.model = None

    def _train(self, iterator: Any) -> Any:
        """With `steps_per_execution`, each step is still its own call: a batch can be kept only if it comes out."""
        model, guardian = self.model, self._guardian
        _set_train_function(model, self._unguarded)
        for taken in range(int(model.steps_per_execution)):
            try:
                data = next(iterator)
            except StopIteration:
                if taken:
                    break
                raise
            is_split = isinstance(data, tuple | list) and len(data) <= len(_PARTS)
            batch = dict(zip(_PARTS, data if is_split else [data], strict=False))
            run = functools.partial(_train_on, self._unguarded, is_split)
            self._steps += 1
            logs = guardian.run(Step(self._steps - 1, batch, run, functools.partial(_replay, run)))
            self._logs = self._logs if guardian.has_skipped else logs
            if guardian.has_stopped:
                model.stop_training = True
                break
        return self._logs


def _set_train_function(model: Any, function: Callable[..., Any]) -> None:
    object.__setattr__(model, "train_function", function)  # Keras's own __setattr__ is slow, and tracks values.


def _train_on(train_function: Callable[..., Any], is_split: bool, batch: dict[str, Any]) -> Any:
    parts = [batch[name] for name in _PARTS if name in batch]
    return train_function(iter([tuple(parts) if is_split else parts[0]]))


def _replay(run: Callable[[dict[str, Any]], Any], batch: dict[str, Any]) -> Any:
    """The batch comes out of an Optional, as in `fit`, so the recording shows it as the dataset's."""

    def delivered(leaf: Any) -> Any:
        return tf.experimental.Optional.from_value(leaf).get_value() if isinstance(leaf, tf.Tensor) else leaf

    return run(tf.nest.map_structure(delivered, batch, expand_composites=True))
