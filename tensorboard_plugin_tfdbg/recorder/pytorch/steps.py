"""Counts training steps. One ends with its update, and the next begins with the first op that is no part of that."""

from __future__ import annotations

import itertools
import math
from collections import deque

from ...formats.progress_records import Position, Reached, Stage
from ..core.events import Moment
from ..core.framework import RateSource
from ..keras.internals import running_loop
from .call_sites import Place

_RATES_KEPT = 4096
_stamps = itertools.count()


class StepClock:
    def __init__(self) -> None:
        self.step = self.cycle = 0
        self.stamp = next(_stamps)  # Another one for each step, and for each stretch of the set-up.
        self.has_gradient = self.is_over = self.has_trained = False
        self.rate_default: float | None = None
        self._rates = deque[tuple[int, float]](maxlen=_RATES_KEPT)  # Each holds from its step until the next.
        self._stage: Stage | None = None
        self._model: str | None = None
        self._model_id, self._moment = -1, (object(), Moment(0, 0, Reached(0, Position())))

    @property
    def is_training(self) -> bool:
        return self._stage == "training"

    def moment(self, place: Place, *, trains: bool) -> Moment:
        if trains:
            self._stage = "training"
        elif self._stage != "training" and place.model is not None:
            self._stage = "validation" if place.in_evaluation and self.has_trained else None
        self._model = self._model or place.model
        loop = running_loop() if place.site.in_model_method else None
        key = self.cycle, self._stage, self._model, self._model_id, self.has_trained, loop and loop[1:]
        if key != self._moment[0]:
            position = Position(training_step=self.step, stage=self._stage, model=self._model)
            if loop is not None:
                name, epoch, batch = str(loop.model.name), loop.epoch, loop.batch
                position = Position(training_step=self.step, stage=loop.stage, model=name, epoch=epoch, batch=batch)
            reached = Reached(0, position, self._model_id, self.has_trained or self._stage == "training")
            self._moment = key, Moment(self.step, self.cycle, reached)
        return self._moment[1]

    def end_step(self) -> None:
        """If it has taken a gradient. A second optimizer may yet apply its share."""
        self.is_over |= self.has_gradient
        self.has_trained |= self.has_gradient

    def begin_step(self) -> None:
        self.step, self.has_gradient, self.is_over, self._stage, self._model = self.step + 1, False, False, None, None
        self.next_cycle()

    def next_cycle(self) -> None:
        self.cycle += 1
        self.next_stretch()

    def next_stretch(self) -> None:
        self.stamp = next(_stamps)

    def note_new_optimizer(self) -> None:
        """After some training, it is most likely another model's, as in a sweep."""
        self.next_stretch()
        self._model_id -= self.has_trained

    def note_rate(self, rate: float, default: float | None) -> None:
        if not self._rates or (self._rates[-1][1] != rate and self._rates[-1][0] != self.step):
            self._rates.append((self.step, rate))
            self.rate_default = default

    def rate_source(self) -> RateSource | None:
        def rate_before(updates: int) -> float:
            step = self.step + self.is_over - updates
            return next((rate for since, rate in reversed(self._rates) if since <= step), self._rates[0][1])

        is_known = bool(self._rates) and math.isfinite(self._rates[-1][1])
        return RateSource(self._rates[-1][1], self.rate_default, schedule=rate_before) if is_known else None
