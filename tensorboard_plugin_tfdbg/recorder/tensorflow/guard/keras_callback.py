"""`tfdbg.GuardCallback`."""

from __future__ import annotations

import keras

from ...guard.callback import Callback
from ...guard.guard_run import cannot_check
from ...guard.step_guard import Settings
from .adapter import run_in
from .keras_steps import KerasGuard, runs_on_tensorflow
from .private_apis import keras_loops


class GuardCallback(Callback, keras.callbacks.Callback):  # type: ignore[misc]
    """Guards `fit` and `evaluate`. A step that leaves NaN or Inf in its logs or variables is replayed."""

    def _set_up(self, settings: Settings) -> None:
        self._guard = KerasGuard(self._folder, settings)
        self._supports_tf_logs = True  # Or Keras 2 would fetch the logs of every batch for it.
        run_in(self._folder).try_folder()

    def on_train_begin(self, logs: object = None) -> None:
        loop = next(keras_loops(), None)
        if loop is None:
            obstacle = cannot_check("a loop that is not Keras's own", "Wrap its step in tfdbg.guard.")
            run_in(self._folder).say_unguarded(obstacle)
        elif not runs_on_tensorflow(loop.model):
            run_in(self._folder).open()  # A run that is open takes note of other backends.
        self._guard.begin()

    def on_train_batch_begin(self, batch: int, logs: object = None) -> None:
        self._guard.before_batch(batch)

    def on_train_end(self, logs: object = None) -> None:
        self._guard.end()
        if sum(1 for _ in keras_loops()) <= 1:
            run_in(self._folder).end()

    on_test_begin, on_test_batch_begin, on_test_end = on_train_begin, on_train_batch_begin, on_train_end

    # tf_keras asks these of a callback, and Keras 3 has none of them.

    def _implements_train_batch_hooks(self) -> bool:
        return True

    _implements_test_batch_hooks = _implements_train_batch_hooks

    def _implements_predict_batch_hooks(self) -> bool:
        return False
