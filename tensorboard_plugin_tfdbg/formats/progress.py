"""The side file's records of where in its training a program was."""

from __future__ import annotations

from typing import Literal

import msgspec

Stage = Literal["training", "validation", "prediction"]


class Position(msgspec.Struct, frozen=True, kw_only=True):
    """A place in a run, in the user's terms. The fields are those of a finding."""

    training_step: int | None = None
    stage: Stage | None = None
    model: str | None = None
    epoch: int | None = None
    batch: int | None = None
    iteration: int | None = None


class Reached(msgspec.Struct, tag="reached"):
    """The events from `time` on are at this position."""

    time: float
    position: Position


ProgressRecord = Reached
