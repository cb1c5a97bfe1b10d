"""One run in the server: read a slice at a time, with each result published whole."""

from __future__ import annotations

import itertools
import logging
import threading
import time
from dataclasses import dataclass, replace

from ..cached_diagnoser import CachedDiagnoser
from ..diagnosis.navigator import Navigator
from ..diagnosis.results import Diagnosis
from ..store.discovery import RunLocation
from ..store.jobs.reader import Reader, open_reader
from .views.explorer import Explorer

_LOGGER = logging.getLogger(__name__)
_SLICE_SECONDS = 0.3
_PUBLISH_SHARE = 0.2  # Of the time, at most, goes into partial results.
_revisions = itertools.count(time.time_ns() // 1_000_000)  # So that none repeats after a restart.


@dataclass(frozen=True)
class View:
    """What requests see."""

    revision: int
    navigator: Navigator | None = None
    diagnosis: Diagnosis | None = None
    explorer: Explorer | None = None
    reading: bool = True
    progress: float = 0.0
    modified: float = 0.0
    error: str | None = None


class LiveRun:
    def __init__(self, location: RunLocation) -> None:
        self.location = location
        self.view = View(next(_revisions))
        self._reader: Reader | None = None
        self._diagnoser = CachedDiagnoser()
        self._published: object = None
        self._publish_after = 0.0
        self._updated = threading.Condition()
        self._asked = self._answered = 0
        self._answering: int | None = None  # The ticket for which the files were last looked at, while reading.

    @property
    def is_awaited(self) -> bool:
        return self._asked > self._answered

    def ask_for_update(self) -> int:
        with self._updated:
            self._asked += 1
            return self._asked

    def wait_for_update(self, ticket: int, seconds: float) -> None:
        with self._updated:
            self._updated.wait_for(lambda: self._answered >= ticket, seconds)

    def update(self) -> bool:
        """Reads for a moment. True once it has read all that was on disk when it began."""
        looks_again = self._answering is None
        ticket = self._answering = self._asked if self._answering is None else self._answering
        try:
            if not self._read_slice(looks_again):
                return False
        except Exception as error:  # One bad run must not hide the others.
            _LOGGER.exception("Run %r could not be read", self.location.name)
            self._diagnoser = CachedDiagnoser()
            self.view = replace(self.view, revision=next(_revisions), reading=False, diagnosis=None, error=repr(error))
        with self._updated:
            self._answering, self._answered = None, ticket
            self._updated.notify_all()
        return True

    def _read_slice(self, looks_again: bool) -> bool:
        if self._reader is None or (looks_again and not self._reader.refresh(self.location)):
            self._reader, self._diagnoser, self._published = open_reader(self.location), CachedDiagnoser(), None
            self.view = View(next(_revisions))
        reader, deadline = self._reader, time.monotonic() + _SLICE_SECONDS
        for _ in reader.read():
            if time.monotonic() > deadline:
                break
        state = self.location.name, reader.bytes_done, reader.has_news, reader.losses()
        if reader.has_news and time.monotonic() < self._publish_after:
            self.view = replace(self.view, reading=True, progress=reader.bytes_done / reader.bytes_total)
        elif state != self._published:
            self._published = state
            self._publish(reader)
        return not reader.has_news

    def _publish(self, reader: Reader) -> None:
        began, recording = time.monotonic(), reader.snapshot()
        diagnosis = self._diagnoser.diagnose(self.location, recording)
        recording.prepare_queries()
        assert self._diagnoser.navigator is not None
        self.view = View(
            revision=next(_revisions),
            navigator=self._diagnoser.navigator,
            diagnosis=diagnosis,
            explorer=Explorer(self._diagnoser.navigator, diagnosis),
            reading=reader.has_news,
            progress=reader.bytes_done / reader.bytes_total if reader.has_news else 1.0,
            modified=reader.modified,
        )
        self._publish_after = time.monotonic() + (time.monotonic() - began) / _PUBLISH_SHARE
