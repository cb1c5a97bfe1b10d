"""`tfdbg.guard`."""

from __future__ import annotations

import collections.abc
import functools
import inspect
import os
import threading
import types
from collections.abc import Callable
from typing import Any

from .. import internals
from ..internals import tf
from .errors import refusal
from .guardian import DEFAULT_LIMIT, Guardian, OnFailure, Settings, refuse_unless_local
from .journal import Step
from .state import READS_ITERATOR

_ITERATORS = (collections.abc.Iterator, tf.data.Iterator, tf.distribute.DistributedIterator)


def guard(
    step_fn: Callable[..., Any],
    logdir: str | os.PathLike[str],
    *,
    on_failure: OnFailure = "raise",
    max_skips: int = 3,
    snapshot_every: int = 100,
    memory_limit: int = DEFAULT_LIMIT,
    disk_limit: int = DEFAULT_LIMIT,
) -> GuardedStep:
    """Wraps a training step. If it leaves NaN or Inf in its results or variables, it is replayed and explained."""
    if not callable(step_fn):
        raise ValueError(f"guard expects a step function, but got {step_fn!r}.")
    settings = Settings(on_failure, max_skips, snapshot_every, memory_limit, disk_limit)
    if not tf.compat.v1.executing_eagerly_outside_functions():
        raise refusal("it is a TF1 graph program")
    refuse_unless_local(tf.distribute.get_strategy())
    return GuardedStep(step_fn, Guardian(logdir, settings))


class GuardedStep:
    """Call it as you would the step function."""

    def __init__(self, step_fn: Callable[..., Any], guardian: Guardian) -> None:
        functools.update_wrapper(self, step_fn, updated=())
        self._step_fn, self._guardian = step_fn, guardian
        self._steps = 0
        self._last_results: Any = None
        try:
            parameters = list(inspect.signature(step_fn).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        self._names = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]

    @property
    def stopped(self) -> bool:
        """With `on_failure="stop"`: a step has failed. Further calls do nothing, and return its results."""
        return self._guardian.has_stopped

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """So that it can stand in for a method."""
        return self if instance is None else types.MethodType(self, instance)

    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.stopped:
            return self._last_results
        if not tf.executing_eagerly() or internals.is_replica_thread(threading.current_thread()):
            raise refusal("the guarded step is called inside a tf.function or strategy.run, so guard the outer call")
        names = [*self._names[: len(args)], *(f"argument_{i}" for i in range(len(self._names), len(args)))]
        batch = {**dict(zip(names, args, strict=True)), **kwargs}
        if any(isinstance(leaf, _ITERATORS) for leaf in tf.nest.flatten(batch)):
            raise refusal(READS_ITERATOR)
        if not self._steps and not hasattr(self._step_fn, "get_concrete_function"):
            self._guardian.adopt_all_variables()
        run = functools.partial(_call, self._step_fn, names, list(kwargs))
        self._steps += 1
        results = self._guardian.run(Step(self._steps - 1, batch, run))
        self._last_results = results if self.stopped else None
        return results


def _call(step_fn: Callable[..., Any], positional: list[str], keywords: list[str], batch: dict[str, Any]) -> Any:
    return step_fn(*(batch[name] for name in positional), **{name: batch[name] for name in keywords})
