"""`tfdbg.GuardCallback`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ...guard.callback import Callback
from ...guard.guard_run import cannot_check
from ...guard.step_guard import Settings
from ..internals import torch
from . import interception
from .adapter import run_in
from .keras_steps import KerasGuard
from .loop import Loop


class GuardCallback(Callback):
    """Guards the training of Keras, Lightning or Hugging Face's `Trainer`. A step that leaves NaN or Inf is replayed.

    It is no subclass of their callbacks, since any of them may be missing. They only ask it for methods.
    """

    state_key = "tfdbg.GuardCallback"

    def _set_up(self, settings: Settings) -> None:
        self.__setstate__((self._folder, settings))
        run_in(self._folder).try_folder()

    def __getstate__(self) -> tuple[str, Settings]:
        """A copy, as for another rank or a tuner's trial, begins afresh."""
        return self._folder, self._settings

    def __setstate__(self, state: tuple[str, Settings]) -> None:
        self._folder, self._settings = state
        self._keras, self.model = KerasGuard(*state), None
        self._loop: Loop | None = None
        self._outer: tuple[Any, bool] = None, False
        interception.install()

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("on_") or name in ("setup", "teardown", "set_params", "load_state_dict"):
            return _ignore
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    # Keras. Its hooks take one or two arguments, and those of the same name in the others take more.

    def set_model(self, model: Any) -> None:
        self.model = model
        if not isinstance(model, torch.nn.Module):
            advice = "Import Keras before you first use tfdbg.GuardCallback."
            run_in(self._folder).say_unguarded(cannot_check("this model, which does not run on PyTorch", advice))

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        if len(args) <= 1:
            self._keras.begin(self.model, "train")
        else:
            self._follow(functools.partial(setattr, args[2], "should_training_stop", True))

    def on_test_begin(self, logs: object = None) -> None:
        self._keras.begin(self.model, "test")

    def on_train_batch_begin(self, batch: int, logs: object = None) -> None:
        self._keras.before_batch(self.model, "train")

    def on_test_batch_begin(self, batch: int, logs: object = None) -> None:
        self._keras.before_batch(self.model, "test")

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        if len(args) <= 1:
            self._keras.end(self.model, "train")
        self._leave(finishes=True)

    def on_test_end(self, *args: Any, **kwargs: Any) -> None:
        if len(args) <= 1:
            self._keras.end(self.model, "test")

    # Lightning.

    def on_train_start(self, trainer: Any, module: Any) -> None:
        self._follow(functools.partial(setattr, trainer, "should_stop", True))

    def on_exception(self, *args: Any) -> None:
        self._leave(finishes=False)

    def state_dict(self) -> dict[str, Any]:
        return {}

    # The loops of Lightning and of `Trainer` are followed as a plain one is.

    def _follow(self, stop: Callable[[], None]) -> None:
        self._leave(finishes=False)
        self._loop = Loop(self._folder, self._settings, stop, on_error=lambda: self._leave(finishes=False))
        self._outer = interception.follow(self._loop, at_top=True)

    def _leave(self, *, finishes: bool) -> None:
        loop, self._loop = self._loop, None
        try:
            if loop is not None and finishes:
                with interception.following(None):
                    loop.finish()
        finally:
            if loop is not None and interception.follower() is loop:
                interception.follow(self._outer[0], at_top=self._outer[1])
            if loop is not None or finishes:
                run_in(self._folder).end()


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


_ignore._is_default = True  # type: ignore[attr-defined]  # Keras then need not wait for it.
