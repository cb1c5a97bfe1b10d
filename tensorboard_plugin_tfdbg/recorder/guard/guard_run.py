"""The one run that all of a process's guards write to a folder: how much they checked, and every failure."""

from __future__ import annotations

import itertools
import os
import tempfile
import threading
import time
from collections.abc import Callable, Hashable

from ...analysis import Analysis
from ...diagnosis.symptoms.rules import signs_in
from ...dialects.registry import UNKNOWN
from ...formats import side_file
from ...formats.guard_records import Checked, Replay
from ...formats.progress_records import heartbeat_seconds
from ...formats.training_records import Signal, Unwatched
from ..core.announcing import SymptomAnnouncer
from ..core.dump import Dump
from ..core.exit_handlers import at_exit
from ..core.notices import reason_of, warn
from ..core.training import faults
from ..core.training.history import Frames, TrainingHistory

OpenDump = Callable[[str, side_file.Header], Dump]
_RECORD_INSTEAD = "Record it with tfdbg.record(logdir), or tfdbg run without --guard."
_MOST_UNWRITTEN = 16
_runs: dict[tuple[str, OpenDump], GuardedRun] = {}


def run_in(folder: str, open_dump: OpenDump) -> GuardedRun:
    """Each framework has its own, and so has a forked process."""
    return _runs.get((folder, open_dump)) or _runs.setdefault((folder, open_dump), GuardedRun(folder, open_dump))


def cannot_check(what: str, advice: str = _RECORD_INSTEAD) -> str:
    return f"The guard cannot check {what}, so that goes on unchecked. {advice}"


@at_exit
def end_runs() -> None:
    for run in list(_runs.values()):
        run.end()
    for folder in {folder for folder, _ in _runs}:
        Dump.keep_those_that_matter(folder)


class GuardedRun:
    def __init__(self, folder: str, open_dump: OpenDump) -> None:
        self.folder, self._open_dump = folder, open_dump
        self._lock = threading.RLock()
        self._dump: Dump | None = None
        self._checked = Checked(0)
        self._said: set[str] = set()
        self._numbers, self._unwritten = itertools.count(), dict[int, TrainingHistory]()
        self._signs, self._symptoms, self._has_failed = set[Hashable](), SymptomAnnouncer(folder), False
        self._has_ended, self._has_complained = True, False
        self._began = self._next_count = time.monotonic()

    @property
    def has_checked(self) -> bool:
        return bool(self._checked.steps or self._checked.other_steps)

    @property
    def is_empty(self) -> bool:
        return not self.has_checked and not self._said

    def try_folder(self) -> None:
        """Says at once if it cannot be written. It is not made, since there may be nothing to write."""
        existing = self.folder
        while not os.path.lexists(existing) and existing != os.path.dirname(existing):
            existing = os.path.dirname(existing)
        try:
            tempfile.TemporaryFile(dir=existing).close()
        except OSError as error:
            self._complain(error)

    def open(self) -> None:
        self._write(lambda dump: None)

    def count(self, steps: int, *, trains: bool, tolerated: bool = False) -> None:
        with self._lock:
            self._checked.steps += steps * trains
            self._checked.other_steps += steps * (not trains)
            self._checked.tolerated |= tolerated
            now = time.monotonic()
            if self._has_ended or now >= self._next_count:  # So that a killed run shows how far it got.
                self._next_count = now + heartbeat_seconds(now - self._began)
                self._write(lambda dump: dump.annotate(self._checked))

    def say_unguarded(self, text: str) -> None:
        """Once, on the terminal and in the run, whose verdict can then not be `clean`."""
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                warn(text)
                self._write(lambda dump: dump.annotate(side_file.Remark(side_file.Note(text, blind=True))))

    def say_what_was_missed(self, why_idle: str, framework: str, may_idle: Callable[[], bool]) -> None:
        """At the end of `tfdbg run --guard`. `may_idle`: whether it is no surprise if this process trained nothing."""
        for run in list(_runs.values()):
            if run.folder != self.folder and run.has_checked:
                self.say_unguarded(
                    f"Some steps were checked by the program's own guard, whose verdict is in {run.folder}."
                )
        if all(run.is_empty for run in list(_runs.values()) if run.folder == self.folder) and not may_idle():
            advice = f"To record other {framework} code, use tfdbg run without --guard."
            self.say_unguarded(f"Nothing has been guarded: {why_idle}. {advice}")

    def follow(self, history: TrainingHistory, *, is_over: bool) -> None:
        """Writes it if it shows a new symptom, which is then told, or if it has grown much."""
        with self._lock:
            self.note_step(history)
            self._write_training(history, is_over=is_over, only_if_due=True)

    def new_history(self, loss: Signal, frames: Frames) -> TrainingHistory:
        return TrainingHistory(next(self._numbers), loss, frames, guarded=True)

    def note_step(self, history: TrainingHistory) -> None:
        with self._lock:
            self._unwritten[history.number] = history
            if len(self._unwritten) > _MOST_UNWRITTEN:
                oldest = self._unwritten.pop(min(self._unwritten))
                if oldest.steps > _MOST_UNWRITTEN:  # A program may make a new model in every step.
                    self._write_training(oldest, is_over=True)

    @faults.contained
    def _write_training(self, history: TrainingHistory, *, is_over: bool, only_if_due: bool = False) -> None:
        signs = {(history.number, sign.kind) for sign in signs_in(history.table(is_over=is_over), UNKNOWN)}
        is_new = not signs <= self._signs
        self._signs |= signs

        def write(dump: Dump) -> None:
            history.write(dump, is_over=is_over)
            if is_new and not self._has_failed:
                dump.flush()
                self._symptoms.tell(Analysis(dump.location).diagnose())

        if is_new or history.is_stale_on_disk or not only_if_due:
            self._write(write)
            if is_over:
                self._unwritten.pop(history.number, None)

    def add_failure(self, replay: Replay, write_events: Callable[[Dump], None]) -> None:
        def write(dump: Dump) -> None:
            try:
                write_events(dump)
            finally:
                replay.until = dump.time
                dump.annotate(replay)

        with self._lock:
            self._write(write)
            self._has_failed = True  # Its report says what matters now.
            self.end()
            self._has_failed = False

    def end(self) -> None:
        """More may follow."""

        def write(dump: Dump) -> None:
            if faults.has_failed():
                dump.annotate(Unwatched())
            dump.annotate(self._checked)
            dump.annotate(side_file.End(time.time()))

        with self._lock:
            if not self._has_ended and self._dump is not None and self._dump.exists:
                for history in list(self._unwritten.values()):
                    self._write_training(history, is_over=True)
                self._write(write)
            self._has_ended = True

    def _write(self, write: Callable[[Dump], None]) -> None:
        self._has_ended = False
        try:
            if self._dump is None or not self._dump.exists:  # In a notebook, the logdir may have been cleared.
                self._dump = self._open_dump(self.folder, side_file.Header())
            write(self._dump)
            self._dump.flush()
        except Exception as error:
            if self._dump is not None:
                self._dump.mark_failed()
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        if not self._has_complained:
            self._has_complained = True
            reason = error.strerror if isinstance(error, OSError) and error.strerror else reason_of(error)
            warn(f"{self.folder} cannot be written ({reason}). Steps are still checked, but a failure cannot be saved.")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_runs.clear)
