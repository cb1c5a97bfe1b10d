"""`tfdbg.GuardCallback`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import keras

from ...core import blind_spots
from ...core.call_sites import CallSite
from ...guard.callback import Callback
from ...guard.guard_run import cannot_check
from ...guard.step_guard import Settings
from ...keras.internals import running_loop
from .. import hooks
from ..programs import Program
from .adapter import run_in
from .jitted_steps import JittedSteps


class _ModelsSteps(JittedSteps):
    def on_call(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        return super().on_call(program, arguments, site) if program.model else None


class GuardCallback(Callback, keras.callbacks.Callback):  # type: ignore[misc]
    """Guards `fit` and `evaluate`. A step that leaves NaN or Inf in its logs or variables is replayed."""

    def _set_up(self, settings: Settings) -> None:
        self._steps, self._is_fitting = _ModelsSteps(self._folder, settings, _stop), False
        blind_spots.followed.add("jax")
        hooks.keep_intercepting_for(self._steps)
        run_in(self._folder).try_folder()

    def on_train_begin(self, logs: object = None) -> None:
        self._is_fitting = True
        self.on_test_begin()

    def on_test_begin(self, logs: object = None) -> None:
        if (loop := running_loop()) is None:
            run_in(self._folder).say_unguarded(
                cannot_check("a loop that is not Keras's own", "Wrap its step in tfdbg.guard.")
            )
        elif loop.model.run_eagerly or not loop.model.jit_compile:
            run_in(self._folder).say_unguarded(cannot_check("a model that is not compiled with jit_compile=True"))
        else:
            hooks.guard_loop(self._steps)

    def on_train_end(self, logs: object = None) -> None:
        self._is_fitting = False
        self.on_test_end()

    def on_test_end(self, logs: object = None) -> None:
        if not self._is_fitting:
            self._steps.pause()
            run_in(self._folder).end()


def _stop(model: Any) -> None:
    model.stop_training = model.stop_evaluating = True
