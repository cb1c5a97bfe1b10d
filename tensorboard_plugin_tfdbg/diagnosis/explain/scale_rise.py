"""Tells gradients that grew with their loss scale from those of a training that diverged."""

from __future__ import annotations

from ...store.index.trainings import latest_trainings
from ...structure.navigator import Navigator

_LEAST_RISE = 8
_MOST_RISE_OF_LOSS = 4  # Before it is scaled. One batch may be that much harder than another.


def scale_rise(navigator: Navigator, first_step: int, last_step: int) -> tuple[float, float] | None:
    """The loss scale in these two training steps, if it rose steeply between them and the loss itself did not."""
    for table in latest_trainings(navigator.recording.annotations.trainings):
        rows = table.last_steps.searchsorted([first_step, last_step])
        if rows.max() < len(table.counts):
            (before, after), losses = table.only("loss_scale")[rows], abs(table.only("loss")[rows])
            if after >= _LEAST_RISE * before and losses[1] <= _MOST_RISE_OF_LOSS * losses[0]:
                return float(before), float(after)
    return None
