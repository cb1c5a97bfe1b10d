"""`tfdbg.guard` and `tfdbg.GuardCallback`, which hand over to the guard of the program's framework."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .core.folders import resolved
from .frameworks import FRAMEWORKS, NONE_INSTALLED, Supported, installed
from .guard.reaction import OnFailure
from .guard.step_guard import DISK_LIMIT, TRIAL_SECONDS, Settings

_PYTORCH_TRAINERS = ("lightning", "pytorch_lightning", "transformers")


def guard(
    step_fn: Callable[..., Any],
    logdir: str | os.PathLike[str],
    *,
    on_failure: OnFailure = "raise",
    max_skips: int = 3,
    snapshot_every: int = 100,
    memory_limit: int | None = None,
    disk_limit: int = DISK_LIMIT,
    trial_seconds: float = TRIAL_SECONDS,
) -> Any:
    """Wraps a training step. If it leaves NaN or Inf in its results or variables, it is replayed and explained."""
    if not callable(step_fn):
        raise ValueError(f"guard expects a step function, but got {step_fn!r}.")
    settings = Settings(on_failure, max_skips, snapshot_every, memory_limit, disk_limit, trial_seconds)
    return _framework_of(step_fn).load("guard.step_functions").GuardedStep(step_fn, resolved(logdir), settings)


def _framework_of(step_fn: Callable[..., Any]) -> Supported:
    """A library may have imported a second one, as TensorBoard's writer does TensorFlow."""
    if not (candidates := installed()):
        raise ModuleNotFoundError(NONE_INSTALLED)
    return max(candidates, key=lambda one: (one.is_imported, *_signs_of(one, step_fn)))


def _signs_of(framework: Supported, step_fn: Callable[..., Any]) -> tuple[bool, bool, int]:
    """It has wrapped the function, or the function names its things, or the function's module has them."""

    def is_its(value: object) -> bool:
        homes = [str(kind.__module__) for kind in type(value).__mro__]
        homes += [value.__name__] if type(value) is ModuleType else []
        return any(home.startswith(framework.module) for home in homes)

    code, scope = getattr(step_fn, "__code__", None), getattr(step_fn, "__globals__", {})
    named = [getattr(step_fn, "__self__", None), *(scope.get(name) for name in (code.co_names if code else ()))]
    return is_its(step_fn), any(map(is_its, named)), sum(map(is_its, list(scope.values())))


def _backend_of_trainer() -> str | None:
    if "keras" not in sys.modules and any(name in sys.modules for name in _PYTORCH_TRAINERS):
        return "torch"
    try:
        import keras
    except ImportError:  # It is not installed, or its backend is not.
        return "torch" if any(one.module == "torch" for one in installed()) else None
    return str(keras.backend.backend())


def __getattr__(name: str) -> Any:
    """The callback's class depends on the framework, so it is chosen when it is first asked for."""
    if name != "GuardCallback":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    backend = _backend_of_trainer()
    framework = next((one for one in FRAMEWORKS if one.module == backend), None) or next(iter(installed()), None)
    if framework is None:
        raise ModuleNotFoundError(NONE_INSTALLED)
    return framework.load("guard.keras_callback").GuardCallback
