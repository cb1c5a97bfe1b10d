"""One training: a loss and the weights that are trained on it. It takes their steps, and reviews them now and then."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....diagnosis.results import SymptomKind
from ....diagnosis.symptoms.course import Sign
from ....diagnosis.symptoms.rules import signs_in
from ....writing.descriptions import Differentiation
from ..call_sites import CallSite
from ..events import Event
from ..framework import Framework
from . import cuts
from .history import LOSS, TrainingHistory
from .loss_scale import LossScale
from .model import Model, Names
from .plan import Plan
from .step_graph import StepGraph
from .updates import UpdateSampler


class Step(NamedTuple):
    events: Sequence[Event]
    asked: Differentiation | None = None  # Eagerly. Otherwise the one event's graph says what was.

    @property
    def has_few_probes(self) -> bool:
        return any(event.has_few_probes for event in self.events)


class Training:
    def __init__(self, history: TrainingHistory, framework: Framework, names: Names, index: int) -> None:
        """`index` is that of its loss among those that a step differentiates."""
        self.history, self._dialect, self.names, self._index = history, framework.dialect, names, index
        self.trained: set[int] = set()  # The handles of the weights that have had a gradient.
        self.has_news = False  # Since it was last written.
        self.wants_every_probe = False  # Of its next step, to see where a gradient ends.
        self._updates, self._scale = UpdateSampler(framework.inputs), LossScale()
        self._last: Step | None = None
        self._is_answer = False  # Every probe had been asked for before the last step.
        self._caller: CallSite | None = None
        self._traced, self._shown = set[SymptomKind](), set[SymptomKind]()

    def take(self, step: Step, plan: Plan, number: int, ids: Sequence[int], handles: Sequence[Any]) -> None:
        """`handles` hold the weights as they are now, or else are empty."""
        history = self.history
        values, is_bad, live = plan.read(step.events)
        self._scale.remove_from(values, is_bad, plan.gradients)
        if handles and self._updates.is_due(history.steps):
            by_id = dict(zip(ids, handles, strict=True))
            ratios = self._updates.measure(plan.updates, by_id, history.steps, history.steps_per_row)
            values[list(ratios)] = [ratio if ratio < math.inf else math.nan for ratio in ratios.values()]
        if step.asked is None and self._caller is not step.events[0].site:
            self._caller = step.events[0].site
            history.spikes.begin_again()
        history.add(number, values, is_bad, None if is_bad[LOSS] else live)
        self._last, self.has_news, self._is_answer = step, True, self.wants_every_probe

    def review(self, *, is_over: bool) -> bool:
        """True if it shows a sign for the first time."""
        signs, last = self._signs(is_over), self._last
        # No step can be asked for once it is over, so every probe is asked for as soon as the sign would count then.
        may_ask = last is not None and last.has_few_probes and not is_over
        untraced = {
            sign.kind for sign in (self._signs(True) if may_ask or self._is_answer else signs) if sign.needs_cut
        }
        untraced -= self._traced
        self.wants_every_probe = bool(untraced) and may_ask and not self._is_answer
        if last is not None and untraced and not self.wants_every_probe:
            self._trace_gradients(last)
            self._traced |= untraced
            signs = self._signs(is_over)
        new = {sign.kind for sign in signs if sign.explanation} - self._shown
        self._shown |= new
        return bool(new)

    def _trace_gradients(self, step: Step) -> None:
        graph = StepGraph(step.events, self._dialect)
        model = Model(graph, *graph.differentiations_of(step.asked)[self._index], self.names)
        # With few probes, the first op that is seen to give 0 need not be the one that made it.
        found = [one for one in cuts.vanished_gradients(model) if one.cut.reason != "zero" or not step.has_few_probes]
        self.history.cuts = [*(one for one in self.history.cuts if one.cut.reason == "missing"), *found]

    def _signs(self, is_over: bool) -> list[Sign]:
        return signs_in(self.history.table(is_over=is_over), self._dialect)
