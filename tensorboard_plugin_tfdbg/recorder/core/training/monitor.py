"""Finds the steps of the program's trainings among the recorder's events, and gives each to its training."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import cachetools

from ....formats.progress_records import Position
from ....formats.training_records import Unwatched
from ....writing.descriptions import Differentiation, Graph
from ..dump import Dump
from ..events import Event
from ..framework import Framework
from ..recent_inputs import RecentInputs
from . import cuts, faults
from .history import TrainingHistory
from .model import Model, Names
from .plan import Plan, loss_signal
from .step_graph import StepGraph
from .training import Step, Training

_TRAININGS_KEPT, _PLANS_KEPT = 16, 32
_MOST_EVENTS, _NUMBERS_PER_EVENT = 200_000, 64  # Of an eager step. A call's log counts by its length.


class _Clock(NamedTuple):
    training_step: int = 0
    own_step: int = 0  # As the recent inputs count.
    model: str | None = None


class TrainingMonitor:
    def __init__(self, framework: Framework, inputs: RecentInputs) -> None:
        self._framework, self._inputs = framework, inputs
        self.wants_every_probe = self.has_new_sign = self.is_stale_on_disk = False
        self._trainings: OrderedDict[Hashable, Training] = OrderedDict()
        self._dropped: list[Training] = []  # They are over, and have yet to be written.
        self._numbers = itertools.count()
        self._plans = cachetools.LRUCache[Hashable, list[tuple[Training, Plan]]](_PLANS_KEPT)
        self._differentiates = functools.lru_cache(_PLANS_KEPT)(_differentiates)
        self._has_missed_steps = self._has_said_so = False
        # The eager step that is going on.
        self._events: list[Event] = []
        self._is_forward, self._room, self._clock = False, _MOST_EVENTS, _Clock()

    @faults.contained
    def hear(self, event: Event, position: Position, own_step: int) -> None:
        if (event.taped or event.feeds_tape) and not (self._is_forward or event.site.in_gradient):
            self._events, self._is_forward, self._room = [], True, _MOST_EVENTS
        if self._is_forward or event.site.in_gradient:
            self._clock = _Clock(position.training_step or 0, own_step, position.model)
            self._room -= 1 if event.log is None else 1 + len(event.log) // _NUMBERS_PER_EVENT
            if self._room >= 0:
                self._events.append(event)
        if event.graph is None or event.error is not None:
            return
        if event.layout and event.log is not None and self._differentiates(event.graph):
            steps = event.layout.by_step(event.log)
            for offset, layout, log in steps:
                one = event if layout is event.layout else dataclasses.replace(event, layout=layout, log=log)
                clock = _Clock((position.training_step or 0) + offset, own_step + offset, position.model)
                handles = event.input_tensors if offset == steps[-1][0] else ()
                self._take(Step([one]), layout, clock, event.input_ids, handles)
        elif not self._has_missed_steps and self._framework.is_whole_step(event):
            self._has_missed_steps = self.is_stale_on_disk = True

    @faults.contained
    def hear_gradients(self, asked: Differentiation, handles: Sequence[Any]) -> None:
        """The events stay, since another loss may have been computed along with this one."""
        self._is_forward, events = False, self._events[:]
        if self._room < 0:
            self._has_missed_steps = True
            return
        ops = tuple([(one.op_type, one.site, one.layout, one.layer[0], _unit_count(one)) for one in events])
        key = hash(ops), tuple((weight.handle_id, gradient is None) for weight, gradient in asked.gradients.items())
        self._take(Step(events, asked), key, self._clock, [weight.handle_id for weight in asked.gradients], handles)

    def write(self, dump: Dump, *, is_over: bool) -> None:
        """The histories that have changed, and whether any steps were missed."""
        dropped, self._dropped, self.is_stale_on_disk = self._dropped, [], False
        for training in (*dropped, *self._trainings.values()):
            if training.has_news:
                self._write(training, dump, is_over=is_over or training in dropped)
        if (self._has_missed_steps or faults.has_failed()) and not self._has_said_so:
            self._has_said_so = True
            dump.annotate(Unwatched())

    def forget_written(self) -> None:
        self._has_said_so = False
        for training in self._trainings.values():
            training.has_news = True

    @faults.contained
    def _write(self, training: Training, dump: Dump, *, is_over: bool) -> None:
        self._review(training, is_over=is_over)
        training.has_news = not is_over
        training.history.write(dump, is_over=is_over)

    def _take(self, step: Step, key: Hashable, clock: _Clock, ids: Sequence[int], handles: Sequence[Any]) -> None:
        """`key` is equal for steps that run the same ops."""
        if key not in self._plans:
            self._plans[key] = list(self._plan(step, clock.model))
            self._has_missed_steps |= not self._plans[key]
        for training, plan in self._plans[key]:
            training.take(step, plan, clock.training_step, ids, handles)
            history = training.history
            if history.spikes.is_unexplained:
                began = clock.own_step - (clock.training_step - history.spikes.found[-1].step)
                history.spikes.explain(self._inputs.record_of(clock.own_step), began)
            # The steps of one call all have the same probes, so only its last may ask for more.
            if handles and (history.is_due_for_review() or training.wants_every_probe):
                self.is_stale_on_disk |= history.is_stale_on_disk
                self._review(training, is_over=False)

    def _review(self, training: Training, *, is_over: bool) -> None:
        self.has_new_sign |= training.review(is_over=is_over)
        self.wants_every_probe = any(one.wants_every_probe for one in self._trainings.values())

    def _plan(self, step: Step, model_name: str | None) -> Iterator[tuple[Training, Plan]]:
        graph = StepGraph(step.events, self._framework.dialect)
        for index, (asked, tensors) in enumerate(graph.differentiations_of(step.asked)):
            weights = frozenset(weight.handle_id for weight in asked.gradients)
            key = weights, index, step.asked and tensors[asked.loss].frames
            known = self._trainings.get(key)
            names = known.names if known else self._names(weights, model_name)
            if not (model := Model(graph, asked, tensors, names)).reads:
                continue
            training = self._trainings[key] = known or self._begin(model, index)
            self._trainings.move_to_end(key)
            training.trained.update(weight.handle_id for weight in model.gradients)
            yield training, Plan(model, training.history)
        self._forget_needless_cuts()
        while len(self._trainings) > _TRAININGS_KEPT:
            self._drop_oldest()

    def _names(self, weights: Collection[int], model_name: str | None) -> Names:
        """To find them is slow, and a program may make new weights in every step."""
        framework, oldest = self._framework, next(iter(self._trainings.values()), None)
        if oldest and len(self._trainings) >= _TRAININGS_KEPT and not _has_lasted(oldest):
            return Names(model_name, dict)
        return Names(model_name or framework.model_name(weights), functools.cache(framework.variable_names))

    def _begin(self, model: Model, index: int) -> Training:
        history = TrainingHistory(next(self._numbers), loss_signal(model), model.target.frames)
        history.model = model.names.model
        history.cuts = list(cuts.missing_gradients(model)) if model.missing else []
        return Training(history, self._framework, model.names, index)

    def _forget_needless_cuts(self) -> None:
        """A weight that another loss trains, or another branch of the step, needs no gradient from this one."""
        trained = set[int]().union(*(one.trained for one in self._trainings.values()))
        for history in (one.history for one in self._trainings.values()):
            history.cuts = [one for one in history.cuts if one.cut.reason != "missing" or one.handle_ids - trained]

    def _drop_oldest(self) -> None:
        _, oldest = self._trainings.popitem(last=False)
        for key in [key for key, plans in self._plans.items() if any(one is oldest for one, _ in plans)]:
            del self._plans[key]
        if _has_lasted(oldest):
            self._dropped, self.is_stale_on_disk = [*self._dropped[-_TRAININGS_KEPT:], oldest], True


def _has_lasted(training: Training) -> bool:
    return training.history.steps > _TRAININGS_KEPT


def _differentiates(graph: Graph) -> bool:
    return any(one.differentiations for one in graph.family())


def _unit_count(event: Event) -> int:
    return 0 if event.units is None else len(event.units)
