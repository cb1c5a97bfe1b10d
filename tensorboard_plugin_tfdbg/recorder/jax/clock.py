"""Counts the program's steps.

A step is a call that takes a gradient and updates the state. Where those are apart, it lasts from one gradient until
the program comes round to a line before that again.
"""

from __future__ import annotations

import itertools
import weakref
from collections import Counter
from collections.abc import Hashable
from typing import Any

from ...formats.progress_records import Position, Reached
from ...store.io.dump_files import printable
from ..core.call_sites import CallSite
from ..core.events import Moment
from ..keras.internals import running_loop
from .programs import Program

_MOST_SITES = 50_000


class Clock:
    def __init__(self) -> None:
        self._steps = self._cycle = 0
        self._has_trained = self._has_differentiated = False
        self._calls = Counter[Hashable]()  # By function.
        self._in_cycle: set[Hashable] = set()
        self._model_ids: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._new_ids = itertools.count(-1, -1)
        # Of a step that is spread over several calls: where it has taken gradients, and whether one is under way.
        self._gradients: list[CallSite] = []
        self._is_in_backward = self._has_updated = self._has_whole_steps = False
        # Of a program with no gradient: how often its outermost loop has come round.
        self._laps, self._lap_depth, self._previous, self._seen = 0, 1 << 30, CallSite(()), set[CallSite]()

    @property
    def awaits_update(self) -> bool:
        return bool(self._gradients)

    def of_call(self, program: Program, site: CallSite, *, is_taped: bool) -> Moment:
        function = program.function
        own, self._calls[function] = self._calls[function], self._calls[function] + program.steps
        if program.is_step or (program.updates_state and program.model is None and not self._has_differentiated):
            self._has_whole_steps = True
            self._end_spread_step()
            self._has_trained, self._has_differentiated = True, self._has_differentiated or program.is_step
            self._steps = self._steps if program.is_step else max(self._steps, own)
            moment = self._moment(own, site, is_training=True)
            self._steps += program.steps
            self._next_cycle()
            return moment
        takes_gradient = program.differentiates or site.in_gradient
        self._follow(site, is_taped=is_taped or program.differentiates, takes_gradient=takes_gradient)
        if function in self._in_cycle and not self._gradients:
            self._next_cycle()
        self._in_cycle.add(function)
        self._has_updated |= program.updates_state and bool(self._gradients)
        is_training = is_taped or takes_gradient or (program.updates_state and bool(self._gradients))
        return self._moment(self._steps if is_taped or site.in_gradient else own, site, is_training)

    def of_op(self, site: CallSite, *, is_taped: bool, is_update: bool = False) -> Moment:
        self._follow(site, is_taped=is_taped, takes_gradient=site.in_gradient)
        self._has_updated |= is_update
        if not self._has_trained:
            self._count_laps(site)
        is_training = is_taped or site.in_gradient or ((is_update or site.in_optimizer) and bool(self._gradients))
        return self._moment(self._steps if self._has_trained else self._laps, site, is_training)

    def _follow(self, site: CallSite, *, is_taped: bool, takes_gradient: bool) -> None:
        if self._gradients and not site.in_gradient:
            is_again = is_taped and any(_is_within(site, one) for one in self._gradients)
            if is_again or _wrap_depth(self._gradients[0], site) is not None:
                self._end_spread_step()
        if is_taped or takes_gradient:
            self._has_trained = self._has_differentiated = True
        if takes_gradient and not self._is_in_backward:
            self._gradients.append(site)
        self._is_in_backward = site.in_gradient

    def _end_spread_step(self) -> None:
        """Beside whole steps, a gradient that updates nothing is a measurement, such as a saliency map."""
        if self._gradients:
            self._steps += self._has_updated or not self._has_whole_steps
            self._gradients, self._has_updated = [], False
            self._next_cycle()

    def _count_laps(self, site: CallSite) -> None:
        depth, self._previous = _wrap_depth(self._previous, site), site
        if depth is not None and depth <= self._lap_depth and site in self._seen:
            self._laps, self._lap_depth = self._laps + 1 if depth == self._lap_depth else 1, depth
            self._next_cycle()
        if len(self._seen) < _MOST_SITES:
            self._seen.add(site)

    def _next_cycle(self) -> None:
        self._cycle += 1
        self._in_cycle.clear()

    def _moment(self, own_step: int, site: CallSite, is_training: bool) -> Moment:
        position, model_id = Position(training_step=self._steps, stage="training" if is_training else None), None
        if site.in_model_method and (loop := running_loop()) is not None:
            name, model_id = printable(str(loop.model.name)), self._id_of(loop.model)
            position = Position(
                training_step=self._steps, stage=loop.stage, model=name, epoch=loop.epoch, batch=loop.batch
            )
        return Moment(own_step, self._cycle, Reached(0, position, model_id, self._has_trained))

    def _id_of(self, model: Any) -> int:
        return self._model_ids.get(model) or self._model_ids.setdefault(model, next(self._new_ids))


def _wrap_depth(earlier: CallSite, later: CallSite) -> int | None:
    """If the later one is at an earlier line, the depth of the frame whose loop must have come round."""
    for depth, (one, other) in enumerate(zip(earlier.frames, later.frames, strict=False)):
        if one != other:
            return depth if (one[0], one[2]) == (other[0], other[2]) and other[1] < one[1] else None
    return None


def _is_within(site: CallSite, gradient: CallSite) -> bool:
    return site.frames[: len(gradient.frames)] == gradient.frames
