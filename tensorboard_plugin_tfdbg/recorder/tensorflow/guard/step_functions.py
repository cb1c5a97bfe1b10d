"""`tfdbg.guard`."""

from __future__ import annotations

import collections.abc
import dataclasses
import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any

from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check
from ...guard.interface import Batch, Step
from ...guard.step_function import StepFunction
from ...guard.step_guard import Settings, StepGuard
from .. import hooks, internals
from ..internals import tf
from . import unsupported, variable_tracking
from .adapter import TensorFlowAdapter, run_in
from .nests import KeepingIterator
from .private_apis import converted_as_its_caller, never_converted, without_pipeline

_ITERATORS = (tf.data.Iterator, tf.distribute.DistributedIterator)


@dataclasses.dataclass
class _ModelsGuard:
    """A step function may be given one model after another, as in a sweep."""

    references: dict[str, weakref.ref[Any]]  # To the arguments that hold variables.
    thread: threading.local = dataclasses.field(default_factory=threading.local)  # With each one's `guard`.
    steps: int = 0


class GuardedStep(StepFunction):
    """Call it as you would the step function."""

    def __init__(self, step_fn: Callable[..., Any], folder: str, settings: Settings) -> None:
        super().__init__(step_fn, folder, settings.reaction())
        self._settings = settings
        self._models: dict[tuple[tuple[str, int], ...], _ModelsGuard] = {}
        self._is_eager = not hasattr(step_fn, "get_concrete_function")
        self._obstacle = unsupported.obstacle_in(tf.distribute.get_strategy())
        run_in(folder).try_folder()
        variable_tracking.keep_watching_for(self)

    @never_converted
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.stopped:
            return self._last_results
        if not tf.executing_eagerly() or internals.is_replica_thread(threading.current_thread()):
            return self._call_unguarded(args, kwargs)
        batch, call = self._by_name(args, kwargs)
        own = self._guard_of({name: batch.pop(name) for name in list(batch) if _holds_variables(name, batch[name])})
        if self._is_eager:
            batch = {name: KeepingIterator(one) if _is_python_iterator(one) else one for name, one in batch.items()}
        step = Step(own.steps, batch, functools.partial(_call, call, own.references))
        try:
            results = self._guard_in(own.thread).run(step)
        except NonFiniteError:
            vars(own.thread).pop("guard", None)  # If the program goes on, it is with other variables.
            raise
        finally:
            own.steps += step.count
        _let_go_of_pipelines(step)
        return self._returned(results)

    def _guard_of(self, holders: dict[str, Any]) -> _ModelsGuard:
        models, key = self._models, tuple((name, id(holder)) for name, holder in holders.items())
        if key not in models:
            references = {name: weakref.ref(one, lambda _: models.pop(key, None)) for name, one in holders.items()}
            models[key] = _ModelsGuard(references)
        return models[key]

    def _guard_in(self, thread: threading.local) -> StepGuard:
        if not hasattr(thread, "guard"):
            adapter = TensorFlowAdapter(self._settings, begins_eager_steps=self._is_eager)
            thread.guard = StepGuard(adapter, self._folder, self._settings, self._reaction)
            thread.guard.disable(self._obstacle)
        return thread.guard  # type: ignore[no-any-return]

    def _call_unguarded(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not tf.compat.v1.executing_eagerly_outside_functions():
            obstacle = cannot_check("a TF1 graph")
        else:
            obstacle = cannot_check("a step inside a tf.function or strategy.run", "Guard the outer call instead.")
        run_in(self._folder).say_unguarded(obstacle)
        return converted_as_its_caller(self._step_fn)(*args, **kwargs)


def _holds_variables(name: str, value: Any) -> bool:
    """A model, an optimizer, a weight, or the object whose method the step is."""
    if isinstance(value, tf.Variable):
        return bool(value.trainable)
    kind = type(value)
    is_holder = name == "self" or hasattr(kind, "trainable_variables") or hasattr(kind, "apply_gradients")
    return is_holder and hasattr(kind, "__weakref__")


def _is_python_iterator(value: Any) -> bool:
    return isinstance(value, collections.abc.Iterator) and not isinstance(value, _ITERATORS)


def _let_go_of_pipelines(step: Step) -> None:
    """A replay is given the elements that were kept, so an iterator of an earlier epoch can be freed."""
    if step.elements:
        with hooks.heard_only_by():
            idle = {
                name: without_pipeline(one) for name, one in step.batch.items() if isinstance(one, tf.data.Iterator)
            }
        step.batch = {**step.batch, **idle}


def _call(call: Callable[[Batch], Any], holders: dict[str, weakref.ref[Any]], batch: Batch) -> Any:
    return call({**batch, **{name: reference() for name, reference in holders.items()}})
