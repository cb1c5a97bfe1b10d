"""The clock of a framework whose recorder knows where each step ends, and so states it with every event."""

from __future__ import annotations

from ...formats.progress_records import Reached
from .events import Event


class StatedClock:
    """It stands in for both trackers, which work those things out."""

    def __init__(self) -> None:
        self.cycle, self.has_steps = 0, False
        self.latest_model: int | None = None
        self.last_step: int | None = None

    def step_of(self, event: Event) -> int:
        assert event.moment is not None
        self.cycle, self.has_steps = event.moment.cycle, event.moment.reached.trained
        return event.moment.step

    def of(self, event: Event, own_step: int) -> Reached:
        assert event.moment is not None
        reached = event.moment.reached
        self.latest_model = reached.model_id
        if event.site.in_gradient or (event.graph is not None and reached.position.stage == "training"):
            self.last_step = (reached.position.training_step or 0) + event.steps_taken - 1
        return reached

    def identified(self, reached: Reached, event: Event) -> Reached:
        return reached

    with_iteration = identified
