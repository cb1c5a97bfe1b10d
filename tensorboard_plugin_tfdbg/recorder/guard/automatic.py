"""`tfdbg run --guard`: guards every Keras `fit`, and every function that writes variables."""

from __future__ import annotations

import atexit
import functools
import inspect
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from ...import_hook import when_imported
from .. import hooks, internals
from ..call_sites import current_site
from ..events import Watcher
from ..internals import Function, tf
from ..messages import warn_once
from ..patches import Patch
from .errors import refusal
from .guardian import Guardian, Settings
from .journal import Step

_EAGER_UPDATES = 100  # So many with no guarded step, and the program is training eagerly.


class AutomaticGuard(Watcher):
    def __init__(self, folder: str, settings: Settings, on_stop: Callable[[], None]) -> None:
        self._folder, self._settings, self._on_stop = folder, settings, on_stop
        self._guardians = threading.local()  # Threads train apart, each with its own snapshots.
        self._callback: Any = None
        self._calls: Counter[object] = Counter()
        self._eager_updates = 0
        self._has_guarded = False
        hooks.watch(self)
        internals.eager_call_patch(self._on_call).apply()
        internals.session_patch(_refuse_session).apply()
        when_imported("keras.src.models.model", self._patch_fit)
        atexit.register(self._say_if_idle)

    def before_call(self, function: Function, inputs: Sequence[Any]) -> None:
        """Calls are taken over earlier, by `_on_call`."""

    def after_op(self, op_type: str, inputs: Sequence[Any]) -> None:
        if not self._has_guarded and op_type.startswith(("AssignSub", "AssignAdd", "ResourceApply")):
            self._eager_updates += 1
            if self._eager_updates == _EAGER_UPDATES:
                self._say_if_idle()

    def _say_if_idle(self) -> None:
        if not self._has_guarded:
            warn_once(
                "guard",
                "Nothing has been guarded: --guard needs a Keras fit, or a tf.function that updates variables. Wrap an "
                "eager step in tfdbg.guard, or record it with tfdbg.record(logdir) or tfdbg run without --guard.",
            )

    def _on_call(self, function: Function, inputs: Sequence[Any], call: Callable[..., Any]) -> Any:
        resources = internals.resources_of(function)
        if not any(resources.written) or internals.is_taping() or hooks.is_inside_guard():
            return call(*inputs)
        site = current_site()
        is_left_to_fit = self._callback is not None and site.keras_method not in (None, "train_on_batch")
        if is_left_to_fit or site.in_optimizer or not self._updates(function, inputs):
            return call(*inputs)
        if not hasattr(self._guardians, "own"):
            self._guardians.own = Guardian(self._folder, self._settings)
        guardian, name = self._guardians.own, (function.graph.name, internals.first_variable(function, inputs))
        names = internals.argument_names(function)
        batch = {key: value for key, value in zip(names, inputs, strict=False) if value.dtype != tf.resource}
        self._has_guarded = True
        self._calls[name] += 1
        results = guardian.run(Step(self._calls[name] - 1, batch, functools.partial(_call, call, names, inputs)))
        if guardian.has_stopped:
            self._on_stop()
        return results

    @staticmethod
    def _updates(function: Function, inputs: Sequence[Any]) -> bool:
        """Unlike one that reads a table or saves a checkpoint, or gives variables their first values."""
        is_set_up = function.graph.name in ("initialize_variables", "__traced_restore", "tf_function_restore")
        resources = internals.resources_of(function)
        written = (inputs[position] for position, is_written in zip(*resources[:2], strict=True) if is_written)
        return not is_set_up and any(map(internals.variable_dtype, written))

    def _patch_fit(self, module: ModuleType) -> None:
        Patch(module.Model, "fit", self._fit).apply()

    def _fit(self, fit: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        from .keras_callback import GuardCallback

        self._has_guarded = True
        self._callback = self._callback or GuardCallback(self._folder, **vars(self._settings))
        arguments = inspect.signature(fit).bind(*args, **kwargs)
        given: Any = arguments.arguments.get("callbacks")
        callbacks = getattr(given, "callbacks", None) or tf.nest.flatten(given or [])
        if not any(isinstance(callback, GuardCallback) for callback in callbacks):
            if hasattr(given, "callbacks"):  # A CallbackList, which Keras takes as it is.
                given.callbacks.append(self._callback)
                self._callback.set_model(args[0])
            else:
                arguments.arguments["callbacks"] = [*callbacks, self._callback]
        history = fit(*arguments.args, **arguments.kwargs)
        if self._callback._guardian.has_stopped:
            self._on_stop()
        return history


def _call(call: Callable[..., Any], names: Sequence[str], inputs: Sequence[Any], batch: dict[str, Any]) -> Any:
    """The inputs that are no part of the batch are variables and captured tensors."""
    return call(*(batch.get(name, value) for name, value in zip(names, inputs, strict=False)), *inputs[len(names) :])


def _refuse_session(*arguments: Any) -> None:
    raise refusal("it runs a TF1 session")
