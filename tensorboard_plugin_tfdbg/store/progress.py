"""Where in its training a recorded program was, at any time."""

from __future__ import annotations

from ..formats.progress import ProgressRecord


class Progress:
    def __init__(self) -> None:
        self._records: list[ProgressRecord] = []

    def add(self, record: ProgressRecord) -> None:
        self._records.append(record)
