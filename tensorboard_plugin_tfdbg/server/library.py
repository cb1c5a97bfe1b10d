"""The runs of a logdir, kept up to date by one background thread."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence

from ..store.discovery import Found, Root, RunFinder, holds_a_dump
from .live_run import LiveRun

_LOGGER = logging.getLogger(__name__)
_POLL_SECONDS = 1.0
_SEARCH_SECONDS = 3.0
_IDLE_SECONDS = 120.0  # With no request for this long, nobody is looking, and files are left alone.
_SEARCH_WAIT_SECONDS = 1.0
_LISTING_WAIT_SECONDS = 2.0


class Library:
    def __init__(self, roots: Sequence[Root], description: str) -> None:
        self.description = description
        self.runs: dict[str, LiveRun] = {}  # Replaced as a whole, never changed.
        self.notes: list[str] = []
        self._roots, self._finder = roots, RunFinder(roots)
        self._searching = threading.Lock()
        self._searched_at: float | None = None
        self._search_seconds = 0.0
        self._wake = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._asked_at = 0.0
        self._viewed: str | None = None
        self._holds_a_dump = False
        self._prober: threading.Thread | None = None

    @property
    def has_searched(self) -> bool:
        return self._searched_at is not None

    def has_runs(self) -> bool:
        """TensorBoard asks while it lists its tabs, so a slow disk may not hold it up for long."""
        with self._starting:
            if self._prober is None or not self._prober.is_alive():
                self._prober = threading.Thread(target=self._probe, name="tfdbg-probe", daemon=True)
                self._prober.start()
        self._prober.join(0 if self._holds_a_dump else _LISTING_WAIT_SECONDS)
        return self._holds_a_dump

    def attend(self, run: str | None = None, *, search: bool = False) -> None:
        """Called for each request. It starts the reading, and puts the run that is being viewed first."""
        was_idle = time.monotonic() - self._asked_at > _IDLE_SECONDS
        self._asked_at, self._viewed = time.monotonic(), run or self._viewed
        with self._starting:
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="tfdbg-reader", daemon=True)
                self._thread.start()
        if search or was_idle or not self.has_searched:
            searcher = threading.Thread(target=self._search, args=(time.monotonic(),), name="tfdbg-search", daemon=True)
            searcher.start()
            searcher.join(_SEARCH_WAIT_SECONDS)
        if search or was_idle:
            self._wake.set()

    def catch_up(self, run: LiveRun, seconds: float) -> None:
        """Waits until the run has been read as far as it is on disk now."""
        ticket = run.ask_for_update()
        self._wake.set()
        run.wait_for_update(ticket, seconds)

    def _probe(self) -> None:
        self._holds_a_dump = holds_a_dump(self._roots)

    def _search(self, asked_at: float) -> None:
        with self._searching:
            began = time.monotonic()
            if self._searched_at is not None and self._searched_at >= asked_at:
                return
            try:
                found = self._finder.search()
            except Exception as error:
                _LOGGER.exception("The search for dumps failed")
                found = Found(
                    [run.location for run in self.runs.values()], [f"The search for dumps failed: {error!r}."]
                )
            known = {run.location.file_sets[0].prefix: run for run in self.runs.values()}
            runs = {}
            for location in found.runs:
                runs[location.name] = known.get(location.file_sets[0].prefix) or LiveRun(location)
                runs[location.name].location = location
            self.runs, self.notes = runs, found.notes
            self._searched_at, self._search_seconds = began, time.monotonic() - began
        self._wake.set()

    def _work(self) -> None:
        while True:
            self._wake.wait(_POLL_SECONDS if time.monotonic() - self._asked_at < _IDLE_SECONDS else None)
            self._wake.clear()
            # A large tree is searched less often, so that searching never takes most of the time.
            if time.monotonic() - (self._searched_at or 0) > max(_SEARCH_SECONDS, 10 * self._search_seconds):
                self._search(time.monotonic())
            pending = list(self.runs.values())  # The newest is last, and is read first.
            while pending:
                urgent = [run for run in self.runs.values() if run.is_awaited]
                viewed = self.runs.get(self._viewed or "")
                run = urgent[0] if urgent else viewed if viewed in pending else pending[-1]
                if run.update() and run in pending:
                    pending.remove(run)
