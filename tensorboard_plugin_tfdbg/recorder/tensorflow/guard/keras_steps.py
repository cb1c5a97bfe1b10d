"""Guards the batches of `fit` and `evaluate`, in Keras 3 and Keras 2. Each model has guards of its own."""

from __future__ import annotations

import functools
import inspect
import operator
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import wrapt

from ....formats.progress_records import Position, Stage
from ....structure.clock import moved
from ...core.notices import reason_of
from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check
from ...guard.interface import Batch, Step
from ...guard.reaction import Reaction
from ...guard.step_guard import Settings, StepGuard
from ...keras.internals import BATCH_PARTS
from .. import hooks
from ..internals import tf
from ..keras_objects import handle_ids_of
from . import private_apis, unsupported, variable_tracking
from .adapter import TensorFlowAdapter, run_in
from .iterators import Elements, Feed
from .private_apis import KerasLoop


class KerasGuard:
    """It is told of a loop's begin, batches and end, as a callback is."""

    def __init__(self, folder: str, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self._models: weakref.WeakKeyDictionary[Any, _ModelGuard] = weakref.WeakKeyDictionary()
        variable_tracking.keep_watching_for(self)  # The layers and the pipelines that are made before `fit`.

    def __reduce__(self) -> tuple[Any, ...]:
        """A tuner copies its callbacks for each trial. The copy begins afresh."""
        return type(self), (self._folder, self._settings)

    def begin(self) -> None:
        loops = _loops_of_innermost_model()
        if len(loops) == 1 and (own := self._models.get(loops[0].model)) is not None:
            own.reaction.has_stopped = False
        if loops:
            self._end(loops[0])

    def before_batch(self, batch: int) -> None:
        """For this one call, so that however the loop ends, the model is left with its own function."""
        try:
            if (loops := _loops_of_innermost_model()) and runs_on_tensorflow(loops[0].model):
                self._guard_next_call(loops, batch)
        except Exception as error:
            run_in(self._folder).say_unguarded(cannot_check(f"this Keras model ({reason_of(error)})"))

    def end(self) -> bool:
        """True if a model's outermost loop has ended, because a step failed and the user chose to stop."""
        loops = _loops_of_innermost_model()
        own = self._end(loops[0]) if loops else None
        return own is not None and len(loops) == 1 and own.reaction.has_stopped

    def _end(self, loop: KerasLoop) -> _ModelGuard | None:
        own = self._models.get(loop.model)
        if own is not None and loop.method in own.stages:
            own.stages[loop.method].end()
        return own

    def _guard_next_call(self, loops: list[KerasLoop], batch: int) -> None:
        loop, model = loops[0], loops[0].model
        if model not in self._models:
            self._models[model] = _ModelGuard(self._settings.reaction(), {})
        (reaction, stages), (owner, name) = self._models[model], loop.function_slot
        function = getattr(owner, name)
        if isinstance(function, _GuardedOnce):  # By another guard, which comes first.
            return
        if loop.method not in stages:
            stages[loop.method] = _StageGuard(self._folder, self._settings, reaction, model)
        stage, epoch = stages[loop.method], next((one.epoch for one in loops if one.method == "fit"), None)
        stage.prepare(model, function)
        kind: Stage = "training" if loop.method == "fit" else "validation"
        position = Position(training_step=stages.get("fit", stage).steps, stage=kind, epoch=epoch, batch=int(batch) + 1)
        _set(owner, name, _GuardedOnce(owner, name, function, functools.partial(stage.run, model, function, position)))


def runs_on_tensorflow(model: Any) -> bool:
    """Or else on JAX or PyTorch."""
    return hasattr(model, "distribute_strategy")


def _loops_of_innermost_model() -> list[KerasLoop]:
    loops = list(private_apis.keras_loops())
    return [loop for loop in loops if loop.model is loops[0].model]


class _ModelGuard(NamedTuple):
    reaction: Reaction
    stages: dict[str, _StageGuard]  # By the loop's method.


class _GuardedOnce(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """Stands in for a train or test function, for one call."""

    def __init__(self, owner: Any, name: str, function: Any, guarded: Callable[[Any], Any]) -> None:
        super().__init__(function)
        self._self_slot, self._self_guarded = (owner, name), guarded

    def __call__(self, iterator: Any, *more: Any) -> Any:
        _set(*self._self_slot, self.__wrapped__)
        try:
            return self.__wrapped__(iterator, *more) if more else self._self_guarded(iterator)
        except NonFiniteError as error:  # Its message is what matters.
            raise error.with_traceback(None) from None


def _set(owner: Any, name: str, function: Any) -> None:
    object.__setattr__(owner, name, function)  # Keras's own __setattr__ is slow, and tracks values.


class _StageGuard:
    """A model's training, or its validation. Between calls it holds the model and the function only weakly."""

    def __init__(self, folder: str, settings: Settings, reaction: Reaction, model: Any) -> None:
        self._adapter = TensorFlowAdapter(settings)
        self._guard, self._adapter.model = StepGuard(self._adapter, folder, settings, reaction), weakref.ref(model)
        self.steps = 0
        self._function: Callable[[], Any] = lambda: None
        self._iterator: Any = None
        self._logs: Any = {}

    def end(self) -> None:
        self._guard.forget()
        self._guard.training.pause()
        self._adapter.state.release()
        self._function, self._logs = lambda: None, {}

    def run(self, model: Any, function: Any, position: Position, iterator: Any) -> Any:
        guard = self._guard
        if guard.reaction.has_stopped:  # Keras still validates, with weights that are known to be bad.
            with variable_tracking.unguarded():
                return function(iterator)
        count, self._iterator = private_apis.steps_per_execution(model), iterator
        try:
            if private_apis.takes_single_batches(function) and (count == 1 or not _can_tee(model, iterator)):
                self._run_singly(position, count)
            else:
                is_series = isinstance(count, tf.Variable) or count > 1
                self._run(Step(self.steps, {}, self._call, position=position, split=self._split, is_series=is_series))
        finally:
            self._iterator = None
        if guard.reaction.has_stopped:
            model.stop_training = model.stop_evaluating = True
        return self._logs

    def prepare(self, model: Any, function: Any) -> None:
        if self._function() == function:
            return
        state = self._adapter.state
        self.end()
        self._function = weakref.WeakMethod(function) if inspect.ismethod(function) else weakref.ref(function)
        self._guard.disable(unsupported.obstacle_in(model.distribute_strategy))
        state.weights = set(handle_ids_of(model.trainable_weights if model.built else []))
        state.implied = set(handle_ids_of(private_apis.first_moments(getattr(model, "optimizer", None))))
        self._adapter.begins_eager_steps = model.run_eagerly or tf.config.functions_run_eagerly()

    def _run(self, step: Step) -> None:
        try:
            logs = self._guard.run(step)
        finally:
            self.steps += step.count
        self._logs = self._logs if self._guard.has_skipped else logs

    def _run_singly(self, position: Position, count: int) -> None:
        for taken in range(count):
            try:
                data = next(self._iterator)
            except StopIteration:
                if taken:
                    return
                raise
            self._run(self._single_step(self.steps, moved(position, taken), data, ()))
            if self._guard.reaction.has_stopped:
                return

    def _call(self, batch: Batch) -> Any:
        return self._function()(self._iterator)

    def _split(self, step: Step) -> list[Step]:
        """None at all if the function cannot be made to take one batch."""
        is_adjustable = isinstance(private_apis.steps_per_execution(self._adapter.model()), tf.Variable)
        can_take_one = step.count == 1 or is_adjustable or private_apis.takes_single_batches(self._function())
        if not can_take_one or not step.elements or max(map(len, step.elements)) != step.count:
            return []
        with variable_tracking.replaying(Feed(step.elements)):
            batches = [next(self._iterator) for _ in range(step.count)]
        return [
            self._single_step(
                step.number + i,
                moved(step.position or Position(), i),
                data,
                [Elements(one.optionals[i : i + 1], one.spec) for one in step.elements],
            )
            for i, data in enumerate(batches)
        ]

    def _single_step(self, number: int, position: Position, data: Any, elements: Any) -> Step:
        is_split = isinstance(data, tuple | list) and len(data) <= len(BATCH_PARTS)
        batch = dict(zip(BATCH_PARTS, data if is_split else [data], strict=False))
        if not private_apis.takes_single_batches(self._function()):
            return Step(number, batch, functools.partial(self._call_fed, is_split, data, elements), position=position)
        run = functools.partial(self._call_with, is_split)
        return Step(number, batch, run, functools.partial(_as_if_from_dataset, run), position)

    def _call_with(self, is_split: bool, batch: Batch) -> Any:
        return self._function()(iter([_joined(batch, is_split)]))

    def _call_fed(self, is_split: bool, data: Any, elements: list[Elements], batch: Batch) -> Any:
        """For a function that takes its batches from a `tf.data` iterator, as many as Keras 2's variable says."""
        count = private_apis.steps_per_execution(self._adapter.model())
        with hooks.heard_only_by():
            given = _joined(batch, is_split)
            if any(map(operator.is_not, tf.nest.flatten(given), tf.nest.flatten(data))):  # A trial has changed it.
                elements = self._as_elements(given, elements)
            usual = count.numpy() if isinstance(count, tf.Variable) else None
            _assign(count, 1)
        try:
            with variable_tracking.feeding(Feed(elements)):
                return self._function()(self._iterator)
        finally:
            with hooks.heard_only_by():
                _assign(count, usual)

    def _as_elements(self, data: Any, kept: list[Elements]) -> list[Elements]:
        """Under a strategy, each replica reads an iterator of its own."""
        parts = self._adapter.model().distribute_strategy.experimental_local_results(data)
        if len(parts) != len(kept):
            raise NotImplementedError("the batch cannot be changed")
        return [Elements(private_apis.optional_of(part)[None], one.spec) for part, one in zip(parts, kept, strict=True)]


def _assign(count: Any, value: Any) -> None:
    if isinstance(count, tf.Variable):
        count.assign(value)


def _can_tee(model: Any, iterator: Any) -> bool:
    """Eager steps gain nothing from it, and a strategy's iterators are on its devices."""
    is_distributed = isinstance(iterator, tf.distribute.DistributedIterator)
    devices = model.distribute_strategy.extended.worker_devices if is_distributed else ()
    return not model.run_eagerly and all(":CPU:" in device for device in devices)


def _joined(batch: Batch, is_split: bool) -> Any:
    parts = [batch[name] for name in BATCH_PARTS if name in batch]
    return tuple(parts) if is_split else parts[0]


def _as_if_from_dataset(run: Callable[[Batch], Any], batch: Batch) -> Any:
    """The batch comes out of an Optional, as in `fit`, so the recording shows it as the dataset's."""

    def delivered(leaf: Any) -> Any:
        return tf.experimental.Optional.from_value(leaf).get_value() if isinstance(leaf, tf.Tensor) else leaf

    return run(tf.nest.map_structure(delivered, batch, expand_composites=True))
