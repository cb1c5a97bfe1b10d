"""`tfdbg run --guard`: guards every Keras loop, and any other training loop of the thread that imported PyTorch."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ...core.exit_handlers import at_exit
from ...core.import_hook import when_imported
from ...core.notices import show
from ...core.patches import Patch
from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check, end_runs
from ...guard.step_guard import Settings
from ..internals import torch
from . import interception
from .adapter import run_in
from .keras_steps import FUNCTIONS, KerasGuard
from .loop import Loop

_WRAP = "Wrap its step in tfdbg.guard."


class AutomaticGuard:
    def __init__(
        self,
        folder: str,
        settings: Settings,
        on_stop: Callable[[], None],
        may_idle: Callable[[], bool] = lambda: False,
    ) -> None:
        self._folder, self._settings, self._on_stop, self._may_idle = folder, settings, on_stop, may_idle
        self._process, self._keras = os.getpid(), KerasGuard(folder, settings)
        self._thread, self._loop = threading.current_thread(), Loop(folder, settings, self._stop)
        run_in(folder).open()
        interception.install()
        interception.on_unfollowed_update.append(self._on_unfollowed_update)
        interception.follow(self._loop, at_top=True)
        when_imported("keras.src.callbacks.callback_list", self._patch_callbacks)
        Patch(sys, "excepthook", self._on_error).apply()
        at_exit(self._end)

    def _stop(self) -> None:
        end_runs()
        self._on_stop()

    def _finish(self, *, has_raised: bool) -> None:
        self._on_stop = lambda: None
        interception.follow(None, at_top=False)
        try:
            self._loop.finish(has_raised=has_raised)
        except NonFiniteError as error:  # There is nobody left to raise it to.
            show(["", str(error), ""])

    def _on_error(self, original: Callable[..., None], kind: type, *args: Any) -> None:
        """Its frames still hold what the step had computed."""
        original(kind, *args)
        if self._process == os.getpid() and not issubclass(kind, KeyboardInterrupt):
            self._finish(has_raised=True)

    def _end(self) -> None:
        if self._process != os.getpid():
            return
        self._finish(has_raised=False)
        run = run_in(self._folder)
        run.say_what_was_missed("no weight of PyTorch's was updated", "PyTorch", self._may_idle)
        run.end()

    def _on_unfollowed_update(self) -> None:
        if threading.current_thread() is not self._thread:
            obstacle = cannot_check("a loop in another thread than the one that imported PyTorch", _WRAP)
            run_in(self._folder).say_unguarded(obstacle)

    def _patch_callbacks(self, module: ModuleType) -> None:
        """Their list, and not `fit`, so that the program's callbacks and the stack of Keras's warnings stay its own."""
        for mode in FUNCTIONS:
            for hook in ("begin", "batch_begin", "end"):
                Patch(module.CallbackList, f"on_{mode}_{hook}", functools.partial(self._on_keras, mode, hook)).apply()

    def _on_keras(
        self, mode: str, hook: str, original: Callable[..., None], own: Any, *args: Any, **kwargs: Any
    ) -> None:
        original(own, *args, **kwargs)
        if self._process != os.getpid() or not isinstance(own.model, torch.nn.Module):
            return
        if hook == "begin":
            if mode == "train" and interception.follower() is self._loop:
                with interception.following(None):
                    self._loop.finish()  # It took the calls that built the model for the start of a step.
            self._keras.begin(own.model, mode)
        elif hook == "batch_begin":
            self._keras.before_batch(own.model, mode)
        elif self._keras.end(own.model, mode):
            self._stop()
