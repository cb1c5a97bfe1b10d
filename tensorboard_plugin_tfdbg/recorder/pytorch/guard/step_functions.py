"""`tfdbg.guard`."""

from __future__ import annotations

import functools
import inspect
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ...guard.errors import NonFiniteError
from ...guard.interface import Batch
from ...guard.step_guard import Settings
from ..internals import torch
from . import interception
from .adapter import run_in
from .training import Training, reaction_for

_HOLDERS = (torch.nn.Module, torch.nn.Parameter, torch.optim.Optimizer, torch.amp.GradScaler)


class GuardedStep:
    """Call it as you would the step function."""

    def __init__(self, step_fn: Callable[..., Any], folder: str, settings: Settings) -> None:
        functools.update_wrapper(self, step_fn, updated=())
        self._step_fn, self._folder, self._settings = step_fn, folder, settings
        self._reaction = reaction_for(settings)
        self._training: Training | None = None
        self._holders: list[weakref.ref[Any]] = []  # The models and optimizers that it was last given.
        self._last_results: Any = None
        try:
            parameters = list(inspect.signature(step_fn).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        self._names = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
        run_in(folder).try_folder()
        interception.install()

    @property
    def stopped(self) -> bool:
        """With `on_failure="stop"`: a step has failed. Further calls do nothing, and return its results."""
        return self._reaction.has_stopped

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """So that it can stand in for a method."""
        return self if instance is None else types.MethodType(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.stopped:
            return self._last_results
        names = [*self._names[: len(args)], *(f"argument_{i}" for i in range(len(self._names), len(args)))]
        batch = {**dict(zip(names, args, strict=True)), **kwargs}
        holders = {name: batch.pop(name) for name in list(batch) if name == "self" or isinstance(batch[name], _HOLDERS)}
        call = functools.partial(_call, self._step_fn, names, list(kwargs), holders)
        with interception.following(None):
            training = self._training_for(list(holders.values()), batch)
            try:
                results = training.run(call, batch)
            except NonFiniteError as error:
                self._training = None  # If the program goes on, it is with other variables.
                raise error.with_traceback(None) from None
        self._last_results = results if self.stopped else None
        return results

    def _training_for(self, holders: list[Any], batch: Batch) -> Training:
        """It may be given one model after another, as in a sweep."""
        models = [one for one in holders if isinstance(one, torch.nn.Module)]
        is_other = models and self._holders and {id(one()) for one in self._holders}.isdisjoint(map(id, models))
        if self._training is None or is_other:
            self._training = Training(self._folder, self._settings, self._reaction)
            self._training.expect(self._step_fn, holders)
        self._holders = list(map(weakref.ref, models))
        self._training.takes_iterator = any(isinstance(one, Iterator) for one in batch.values())
        return self._training


def _call(step_fn: Callable[..., Any], positional: list[str], keywords: list[str], holders: Batch, batch: Batch) -> Any:
    given = {**batch, **holders}
    return step_fn(*(given[name] for name in positional), **{name: given[name] for name in keywords})
