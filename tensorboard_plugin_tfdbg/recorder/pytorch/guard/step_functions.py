"""`tfdbg.guard`."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ...guard.errors import NonFiniteError
from ...guard.interface import Batch
from ...guard.step_function import StepFunction
from ...guard.step_guard import Settings
from ..internals import torch
from . import interception
from .adapter import run_in
from .training import Training, reaction_for

_HOLDERS = (torch.nn.Module, torch.nn.Parameter, torch.optim.Optimizer, torch.amp.GradScaler)


class GuardedStep(StepFunction):
    """Call it as you would the step function."""

    def __init__(self, step_fn: Callable[..., Any], folder: str, settings: Settings) -> None:
        super().__init__(step_fn, folder, reaction_for(settings))
        self._settings = settings
        self._training: Training | None = None
        self._holders: list[weakref.ref[Any]] = []  # The models and optimizers that it was last given.
        run_in(folder).try_folder()
        interception.install()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.stopped:
            return self._last_results
        batch, call = self._by_name(args, kwargs)
        holders = {name: batch.pop(name) for name in list(batch) if name == "self" or isinstance(batch[name], _HOLDERS)}
        with interception.following(None):
            training = self._training_for(list(holders.values()), batch)
            try:
                results = training.run(lambda given: call({**given, **holders}), batch)
            except NonFiniteError as error:
                self._training = None  # If the program goes on, it is with other variables.
                raise error.with_traceback(None) from None
        return self._returned(results)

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
