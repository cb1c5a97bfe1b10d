"""Says of each event where in the training it is: in which step, model, epoch and batch."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import cachetools
from msgspec.structs import replace

from ...formats.progress_records import Position, Reached
from ...store.io.dump_files import printable
from .events import Event
from .framework import InferringFramework
from .step_tracker import is_call
from .training_counter import TrainingCounter

_MOST_HANDLES = 10_000
_MODELS_KEPT = 1000


class _Variables(NamedTuple):
    """Those that a function or an eager loop uses."""

    key: Hashable
    first: int
    handle_ids: Collection[int]  # There may be other tensors' among them.


class PositionTracker:
    """A model's id is negative for a Keras model or a session's graph. Otherwise it is that of its first variable."""

    def __init__(self, framework: InferringFramework) -> None:
        self._framework, self._models = framework, framework.models
        self.latest_model: int | None = None  # Of the events that were identified.
        self.last_step: int | None = None  # Of the training or, if there is none, of the latest call.
        self._counter = TrainingCounter()
        self._ids: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._new_ids = itertools.count(-1, -1)
        self._owners = cachetools.LRUCache[Hashable, tuple[int | None, str | None]](_MODELS_KEPT)
        self._optimizers: tuple[int | None, list[weakref.ref[Any]]] | None = None  # Found for this model.
        self._iteration: tuple[Hashable, int | None] = None, None
        self._last_update: Collection[int] = ()  # The inputs of the optimizer's latest write or call.
        self._in_training: _Variables | None = None  # Of the program's own loop that ran last.
        # Of an eager loop: the variables that it reads under a tape, and in which steps it has.
        self._first_taped: int | None = None
        self._taped, self._taped_since, self._taped_step = set[int](), -1, -1

    def of(self, event: Event, own_step: int) -> Reached:
        """With what costs next to nothing to know. Its time is set when it is written."""
        loop = self._framework.running_loop() if event.site.in_model_method else None
        stage = loop.stage if loop else None
        is_step = stage == "training" and event.function in self._framework.step_functions
        step, is_training = self._counter.advance(event, self._framework.work_of(event), is_step=is_step)
        if is_training:
            self.last_step = step + event.steps_taken - 1
        elif is_call(event) and not self._counter.has_trained:
            self.last_step = own_step + event.steps_taken - 1
        if event.taped and event.op_type == self._framework.read_op:
            self._note_taped(event.input_ids[0], step)
        elif event.site.in_optimizer or (is_training and event.function is not None):
            self._last_update = event.input_ids
        if is_training and event.model is not None and not (event.site.in_optimizer or self._taped_step == step):
            self._in_training = _of_call(event, event.model)
        if loop is None:
            position = Position(training_step=step, stage="training" if is_training else None)
            return Reached(0, position, None, self._counter.has_trained)
        name, self.latest_model, self._in_training = _name_of(loop.model), self._id_of(loop.model), None
        position = Position(training_step=step, stage=stage, model=name, epoch=loop.epoch, batch=loop.batch)
        return Reached(0, position, self.latest_model, self._counter.has_trained or stage == "training")

    def identified(self, reached: Reached, event: Event) -> Reached:
        """For an event with NaN or Inf. Outside Keras's loops, a model is known by the variables that are used."""
        is_data = not is_call(event) and (event.op_type is None or event.reads_batch)  # Its model is yet to take it.
        if reached.model_id is not None or is_data:
            return reached
        if event.fetches is not None:
            assert isinstance(event.fetches, tuple)
            self.latest_model = self._id_of(event.graph)
            fetched = tuple(name for name in event.fetches[1:] if ":" in name)
            return replace(reached, model_id=self.latest_model, fetched=fetched)
        is_training = reached.position.stage == "training"
        if event.model is not None and not is_training:
            model_id, name = self._owner(_of_call(event, event.model))
        elif self._in_training is not None:  # What runs between its steps is likely its validation, but need not be.
            model_id, name = self._owner(self._in_training)
            name = name if is_training else None
        else:
            return reached
        self.latest_model = model_id
        return replace(reached, position=replace(reached.position, model=name), model_id=model_id)

    def with_iteration(self, reached: Reached, event: Event) -> Reached:
        """Only for a bad event that is written, since the host has to wait for the optimizer's count."""
        position = reached.position
        key = reached.model_id, position.training_step, position.stage, event.function
        if position.stage in ("training", "validation") and event.fetches is None and self._iteration[0] != key:
            self._iteration = key, self._read_iteration(reached, event)
        iteration = self._iteration[1] if self._iteration[0] == key else None
        return replace(reached, position=replace(position, iteration=iteration))

    def _read_iteration(self, reached: Reached, event: Event) -> int | None:
        loop = self._framework.running_loop()
        compiled = getattr(loop.model, "optimizer", None) if loop else None
        if reached.position.stage == "validation":
            return self._models.iteration_before(compiled, 0)
        is_over = reached.position.training_step != self._counter.steps  # The event was the whole of its step.
        has_counted = self._counter.has_updated and (event.function is not None or not event.site.in_optimizer)
        steps = event.steps_taken if is_over else int(has_counted)
        if compiled is not None and (event.function is None or self._models.counter_id(compiled) in event.input_ids):
            return self._models.iteration_before(compiled, steps)
        optimizers = self._live_optimizers(reached.model_id)
        used = [one for one in optimizers if self._models.counter_id(one) in self._last_update]
        if not used and not is_over and not self._counter.has_trained:  # It has yet to be applied.
            used = optimizers
        counts = {self._models.iteration_before(optimizer, steps) for optimizer in used}
        return counts.pop() if len(counts) == 1 else None

    def _live_optimizers(self, model_id: int | None) -> list[Any]:
        if self._optimizers is None or self._optimizers[0] != model_id:
            self._optimizers = model_id, list(map(weakref.ref, self._models.optimizers()))
        return [optimizer for reference in self._optimizers[1] if (optimizer := reference()) is not None]

    def _note_taped(self, handle_id: int, step: int) -> None:
        """A loop that makes new variables in every step is still one model."""
        if step != self._taped_step:
            if handle_id not in self._taped:
                is_new_model = step - self._taped_since > 1
                self._first_taped = handle_id if is_new_model or self._first_taped is None else self._first_taped
                self._taped, self._taped_since, self._last_update = set(), step, ()
            assert self._first_taped is not None
            self._taped_step, self._in_training = step, _Variables(self._first_taped, self._first_taped, self._taped)
        if len(self._taped) < _MOST_HANDLES:
            self._taped.add(handle_id)

    def _owner(self, variables: _Variables) -> tuple[int | None, str | None]:
        if variables.key not in self._owners:
            model = self._models.model_of(variables.handle_ids)
            owner = (variables.first, None) if model is None else (self._id_of(model), _name_of(model))
            self._owners[variables.key] = owner
        return self._owners[variables.key]

    def _id_of(self, model: Any) -> int:
        return self._ids.get(model) or self._ids.setdefault(model, next(self._new_ids))


def _of_call(event: Event, first: int) -> _Variables:
    return _Variables((event.function, first), first, event.input_ids)


def _name_of(model: Any) -> str:
    return printable(str(model.name))
