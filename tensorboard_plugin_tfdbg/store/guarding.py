"""What the guard wrote in a run's side file."""

from __future__ import annotations

from ..formats.guarding import Checked, GuardRecord, Replay


class GuardLog:
    def __init__(self) -> None:
        self.replays: list[Replay] = []
        self.steps_checked: int | None = None

    def __bool__(self) -> bool:
        return bool(self.replays) or self.steps_checked is not None

    def add(self, record: GuardRecord) -> None:
        if isinstance(record, Checked):
            self.steps_checked = record.steps
        else:
            self.replays.append(record)
