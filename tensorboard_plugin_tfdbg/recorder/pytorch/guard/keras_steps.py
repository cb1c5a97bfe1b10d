"""Guards the batches of Keras's `fit` and `evaluate`. Each model has guards of its own."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any

from ....formats.progress_records import Position
from ....structure.clock import moved
from ...core.notices import reason_of
from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check
from ...guard.interface import Batch
from ...guard.step_guard import Settings
from ...keras.internals import BATCH_PARTS, running_loop
from .. import hooks
from ..internals import torch
from . import interception, private_apis
from .adapter import run_in
from .interception import Kind
from .training import Training, reaction_for

FUNCTIONS = {"train": "train_function", "test": "test_function"}


class KerasGuard:
    """It is told of a loop's begin, batches and end, as a callback is. A mode is a key of `FUNCTIONS`."""

    def __init__(self, folder: str, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self._models: weakref.WeakKeyDictionary[Any, dict[str, Training]] = weakref.WeakKeyDictionary()
        self._fitting: weakref.WeakSet[Any] = weakref.WeakSet()

    def begin(self, model: Any, mode: str) -> None:
        if mode == "train":
            self._fitting.add(model)
        for training in self._models.get(model, {}).values():
            training.guard.reaction.has_stopped &= mode == "test" and model in self._fitting

    def before_batch(self, model: Any, mode: str) -> None:
        """For this one call, so that however the loop ends, the model is left with its own function."""
        function: Any = getattr(model, FUNCTIONS[mode], None)
        if not isinstance(model, torch.nn.Module) or isinstance(function, functools.partial):
            return  # It runs on another backend, or has another guard.
        try:
            with interception.following(None):
                training = self._training_of(model, mode)
        except Exception as error:
            run_in(self._folder).say_unguarded(cannot_check(f"this Keras model ({reason_of(error)})"))
        else:
            object.__setattr__(model, FUNCTIONS[mode], functools.partial(self._run, training, model, mode, function))

    def end(self, model: Any, mode: str) -> bool:
        """True if its outermost loop has ended because a step failed, and the user chose to stop."""
        if mode == "train":
            self._fitting.discard(model)
        if (training := self._models.get(model, {}).get(mode)) is None:
            return False
        training.abandon()
        training.guard.training.pause()
        return training.guard.reaction.has_stopped and model not in self._fitting

    def _training_of(self, model: Any, mode: str) -> Training:
        own = self._models.setdefault(model, {})
        if mode not in own:
            reaction = next((one.guard.reaction for one in own.values()), None) or reaction_for(self._settings)
            own[mode] = Training(self._folder, self._settings, reaction)
        training, optimizer = own[mode], getattr(model, "optimizer", None)
        if not training.has_snapshot:
            training.notice(Kind.MODULE, model)
            variables = [*model.variables, *model.metrics_variables, *(optimizer.variables if optimizer else ())]
            for tensor in private_apis.tensors_of_keras(variables):
                training.state.adopt(tensor)
            training.state.weights &= set(map(training.state.key_of, private_apis.tensors_of_keras(model.weights)))
            sums = [one for metric in model.metrics if metric.name == "loss" for one in metric.variables]
            training.use_sums(private_apis.tensors_of_keras(sums))
        if mode == "train" and optimizer is not None:
            rate = getattr(optimizer.learning_rate, "value", optimizer.learning_rate)
            if getattr(rate, "is_cpu", True):  # Or the host would have to wait for it.
                kind = getattr(optimizer, "inner_optimizer", optimizer).__class__
                training.note_rate(float(rate), hooks.default_rate(kind, "learning_rate"))
        return training

    def _run(self, training: Training, model: Any, mode: str, function: Callable[..., Any], batches: Any) -> Any:
        object.__setattr__(model, FUNCTIONS[mode], function)
        loop, logs, trained = running_loop(), dict[str, Any](), self._models[model].get("train", training)
        stage = "training" if mode == "train" else "validation"
        epoch, number = (loop.epoch, loop.batch) if loop else (None, None)
        first = Position(training_step=trained.steps, stage=stage, model=str(model.name), epoch=epoch, batch=number)  # type: ignore[arg-type]
        for taken, data in enumerate(batches):
            if training.guard.reaction.has_stopped:  # Keras still validates, with weights that are known to be bad.
                with interception.following(None):
                    return logs or function([data])
            is_split = isinstance(data, tuple | list) and len(data) <= len(BATCH_PARTS)
            batch = dict(zip(BATCH_PARTS, data if is_split else [data], strict=False))
            try:
                own = training.run(functools.partial(_call, function, is_split), batch, moved(first, taken))
            except NonFiniteError as error:  # Its message is what matters.
                raise error.with_traceback(None) from None
            logs = (logs or model.get_metrics_result()) if training.guard.has_skipped else own
            if training.guard.reaction.has_stopped:
                model.stop_training = model.stop_evaluating = True
        return logs


def _call(function: Callable[..., Any], is_split: bool, batch: Batch) -> Any:
    parts = [batch[name] for name in BATCH_PARTS if name in batch]
    return function([tuple(parts) if is_split else parts[0]])
