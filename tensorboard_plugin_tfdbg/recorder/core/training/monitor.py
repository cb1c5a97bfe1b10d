"""Turns the recorder's events into the histories of the program's trainings, and looks at those now and then."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import cachetools

from ....diagnosis.symptoms.rules import signs_in
from ....formats.progress_records import Position
from ....store.index.columns import Array
from ....writing.descriptions import Differentiation, Graph
from ..call_sites import CallSite
from ..events import Event
from ..framework import Framework
from ..recent_inputs import RecentInputs
from . import cuts
from .history import LOSS, LOSS_SCALE, TrainingHistory
from .model import Model
from .plan import Plan, loss_signal
from .step_graph import StepGraph
from .updates import UpdateSampler

_TRAININGS_KEPT, _PLANS_KEPT, _MOST_EVENTS = 16, 32, 200_000
_LOWEST_SCALE = 128  # A smaller factor is a weight of the loss.


class _Step(NamedTuple):
    events: Sequence[Event]
    asked: Differentiation | None = None  # Eagerly.


@dataclasses.dataclass(eq=False)
class _Training:
    history: TrainingHistory
    updates: UpdateSampler
    last: tuple[_Step, int] | None = None  # With the number of its differentiation.
    caller: CallSite | None = None
    is_scaled: bool | None = None
    scale: float = math.nan
    has_news: bool = False  # Since it was last written.
    told: set[Hashable] = dataclasses.field(default_factory=set)


class TrainingMonitor:
    def __init__(self, framework: Framework, inputs: RecentInputs) -> None:
        self._framework, self._inputs = framework, inputs
        self.wants_every_probe = self.has_new_sign = self.is_stale_on_disk = False
        self._trainings: OrderedDict[Hashable, _Training] = OrderedDict()
        self._dropped: list[_Training] = []
        self._numbers = itertools.count()
        self._plans = cachetools.LRUCache[Hashable, list[tuple[_Training, int, Plan]]](_PLANS_KEPT)
        self._differentiates = functools.lru_cache(_PLANS_KEPT)(_differentiates)
        self._events: list[Event] = []  # Of an eager step.
        self._is_forward = False
        self._latest = Position(), 0
        self._names = cachetools.LRUCache[Hashable, Mapping[int, str]](_TRAININGS_KEPT)

    def hear(self, event: Event, position: Position, own_step: int) -> None:
        if event.taped and not (self._is_forward or event.site.in_gradient):
            self._events, self._is_forward = [], True
        if self._is_forward or event.site.in_gradient:
            self._latest = position, own_step
            self._events += [event] * (len(self._events) < _MOST_EVENTS)
        if event.graph and event.layout and event.log is not None and self._differentiates(event.graph):
            steps = event.layout.by_step(event.log)
            for offset, layout, log in steps:
                one = event if layout is event.layout else dataclasses.replace(event, layout=layout, log=log)
                handles = event.input_tensors if offset == steps[-1][0] else ()
                self._take(_Step([one]), layout, position, offset, own_step, event.input_ids, handles)

    def hear_gradients(self, asked: Differentiation, handles: Sequence[Any]) -> None:
        """The events stay, since another loss may have been computed along with this one."""
        self._is_forward, events = False, self._events[:]
        ops = tuple([(one.op_type, one.site, one.layout, one.layer[0], _length(one.units)) for one in events])
        key = hash(ops), tuple((weight.handle_id, gradient is None) for weight, gradient in asked.gradients.items())
        ids = [weight.handle_id for weight in asked.gradients]
        self._take(_Step(events, asked), key, self._latest[0], 0, self._latest[1], ids, handles)

    def changed(self, *, is_over: bool) -> Iterator[tuple[TrainingHistory, bool]]:
        """The histories that have to be written, each with whether it is over."""
        dropped, self._dropped, self.is_stale_on_disk = self._dropped, [], False
        for training in (*dropped, *self._trainings.values()):
            has_ended = is_over or training in dropped
            if training.has_news:
                self._review(training, is_over=has_ended)
                training.has_news = not has_ended
                yield training.history, has_ended

    def forget_written(self) -> None:
        for training in self._trainings.values():
            training.has_news = True

    def _take(
        self,
        step: _Step,
        key: Hashable,
        position: Position,
        offset: int,
        own_step: int,
        ids: Sequence[int],
        handles: Sequence[Any],
    ) -> None:
        if key not in self._plans:
            self._plans[key] = list(self._plan(step))
        number = (position.training_step or 0) + offset
        for training, index, plan in self._plans[key]:
            history = training.history
            values, is_bad, live = plan.read(step.events)
            self._unscale(training, values, is_bad, plan.gradients)
            if handles and training.updates.is_due(history.steps):
                by_id = dict(zip(ids, handles, strict=True))
                ratios = training.updates.measure(plan.updates, by_id, history.steps, history.steps_per_row)
                values[list(ratios)] = [ratio if ratio < math.inf else math.nan for ratio in ratios.values()]
            if step.asked is None and training.caller is not step.events[0].site:
                training.caller = step.events[0].site
                history.spikes.begin_again()
            history.add(number, values, is_bad, None if is_bad[LOSS] else live)
            history.model, training.last, training.has_news = position.model, (step, index), True
            if history.spikes.is_unexplained:
                began = own_step + offset - (number - history.spikes.found[-1].step)
                history.spikes.explain(self._inputs.record_of(own_step + offset), began)
            is_awaited = self.wants_every_probe and not any(event.has_few_probes for event in step.events)
            if history.is_due_for_review() or is_awaited:
                self.is_stale_on_disk |= history.is_stale_on_disk
                self._review(training, is_over=False)

    def _plan(self, step: _Step) -> Iterator[tuple[_Training, int, Plan]]:
        for index, model in enumerate(self._models(step)):
            if model is None or not model.reads:
                continue
            weights = frozenset(weight.handle_id for weight in (*model.gradients, *model.missing))
            key = weights, index, step.asked and model.target.frames
            if key not in self._trainings:
                history = TrainingHistory(next(self._numbers), loss_signal(model), model.target.frames)
                history.cuts = list(cuts.missing_gradients(model)) if model.missing else []
                self._trainings[key] = _Training(history, UpdateSampler(self._framework.inputs))
                if len(self._trainings) > _TRAININGS_KEPT:
                    self._drop_oldest()
            self._trainings.move_to_end(key)
            training = self._trainings[key]
            yield training, index, Plan(model, training.history)
            self._note_trained({weight.handle_id for weight in model.gradients}, training)

    def _models(self, step: _Step) -> list[Model | None]:
        graph = StepGraph(step.events, self._framework.dialect)
        asked = graph.differentiations if step.asked is None else [(step.asked, graph.eager)]
        return [
            Model(graph, one, tensors, functools.partial(self._names_for, one)) if one.loss in tensors else None
            for one, tensors in asked
        ]

    def _names_for(self, asked: Differentiation) -> Mapping[int, str]:
        key = next(iter(asked.gradients)).handle_id
        if key not in self._names:
            self._names[key] = self._framework.variable_names() if len(self._names) < _TRAININGS_KEPT else {}
        return self._names[key]

    def _note_trained(self, handle_ids: set[int], latest: _Training) -> None:
        """A weight that another loss trains, or another branch of the step, needs no gradient from this one."""
        latest.history.trained |= handle_ids
        trained = set[int]().union(*(one.history.trained for one in self._trainings.values()))
        for history in (one.history for one in self._trainings.values()):
            history.cuts = [one for one in history.cuts if one.cut.reason != "missing" or one.handle_ids - trained]

    def _drop_oldest(self) -> None:
        """Of a program that makes new weights in every step, none lasts long enough to be worth keeping."""
        _, oldest = self._trainings.popitem(last=False)
        for key in [key for key, plans in self._plans.items() if any(one is oldest for one, *_ in plans)]:
            del self._plans[key]
        if oldest.history.steps > _TRAININGS_KEPT:
            self._review(oldest, is_over=True)
            self._dropped = [*self._dropped[-_TRAININGS_KEPT:], oldest]

    def _unscale(self, training: _Training, values: Array, is_bad: Array, gradients: list[int]) -> None:
        """The plan has left the target in the column of the loss, and its factor in that of the scale."""
        target, factor = float(values[LOSS]), float(values[LOSS_SCALE])
        if factor and (ratio := target / factor) > 0:
            power = 2.0 ** round(math.log2(ratio)) if ratio < 1e300 else math.inf
            is_power = math.isclose(ratio, power, rel_tol=2e-3)
            training.scale = power if is_power else ratio
            if training.is_scaled is None:
                training.is_scaled = ratio >= _LOWEST_SCALE and (is_power or math.isclose(ratio, round(ratio, -2)))
        if training.is_scaled:
            values[LOSS], is_bad[LOSS] = factor, is_bad[LOSS_SCALE]
            values[gradients] /= training.scale
        values[LOSS_SCALE] = training.scale if training.is_scaled else math.nan
        is_bad[LOSS_SCALE] = bool(training.is_scaled) and is_bad[gradients].any()

    def _review(self, training: _Training, *, is_over: bool) -> None:
        history, dialect = training.history, self._framework.dialect
        signs = signs_in(history.table(is_over=is_over), dialect)
        if training.last and any(sign.needs_cut and sign.key not in training.told for sign in signs):
            (step, index), was_wanted = training.last, self.wants_every_probe
            self.wants_every_probe = not is_over and any(event.has_few_probes for event in step.events)
            if self.wants_every_probe and not was_wanted:
                return
            model = self._models(step)[index]
            assert model is not None
            history.cuts = [one for one in history.cuts if one.cut.reason == "missing"]
            history.cuts += cuts.vanished_gradients(model)
            training.told.update(sign.key for sign in signs if sign.needs_cut)
            signs, self.has_new_sign = signs_in(history.table(is_over=is_over), dialect), True
        self.wants_every_probe = False
        self.has_new_sign |= any(sign.key not in training.told for sign in signs)
        training.told.update(sign.key for sign in signs)


def _differentiates(graph: Graph) -> bool:
    return any(one.differentiations for one in graph.family())


def _length(units: Array | None) -> int:
    return 0 if units is None else len(units)
