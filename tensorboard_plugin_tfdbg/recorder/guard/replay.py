"""Runs the steps since a snapshot again, under the recorder, and writes what it learns as a run."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...cli.terminal import plain, shell_quoted
from ...cli.text import describe
from ...diagnosis.diagnoser import Diagnoser
from ...diagnosis.evidence import kinds_in
from ...diagnosis.replays import without_origin
from ...diagnosis.results import Diagnosis
from ...formats import annotations as side_file
from ...formats import guarding
from ...formats.health import NAN
from ...formats.messages import Mode
from ...store.reader import RunReader
from .. import hooks, provenance
from ..events import Event, Listener
from ..history import History
from ..messages import reason_of
from ..output.dump import Dump
from ..window import Window
from .elements import Scene
from .journal import Journal, Step
from .keepsakes import Keepsakes
from .marks import Marks, marks_of
from .state import State

_WHY_NOT = "Stateful random ops, py_function, Python state and nondeterministic kernels can make a replay differ."


class Failure(NamedTuple):
    step: Step
    marks: Marks
    tolerated: Marks


class Outcome(NamedTuple):
    diagnosis: Diagnosis
    folder: str | None
    lines: list[str]


class _Scribe(Listener):
    """Keeps the last steps, as `tfdbg.record` does, under the numbers that it is told."""

    def __init__(self, dump: Dump) -> None:
        self.history, self.window = History(), Window(dump)
        self.step = self.cycle = 0
        self.events_of_step: list[Event] = []

    def begin(self, step: Step) -> None:
        self.step, self.cycle, self.events_of_step = step.number, self.cycle + 1, []

    def hear(self, event: Event) -> None:
        self.history.add(event, self.step, self.cycle)
        self.window.add(event, self.step, self.cycle)
        self.events_of_step.append(event)

    def fail(self, error: Exception) -> None:
        raise error

    def abandon(self) -> None:
        """It does not outlast the replay."""


class Replay:
    def __init__(self, folder: str, state: State, journal: Journal, failure: Failure, limit: int, model: Any) -> None:
        self._folder, self._state, self._journal, self._failure = folder, state, journal, failure
        self._keepsakes = Keepsakes(folder, failure.step.number, limit)
        self._model = model
        *self._earlier, self._step = journal.steps
        kinds = sum({mark.kind for mark in failure.marks})
        self._report = guarding.Replay(self._step.number, kinds_in(kinds))
        self._before_changes = self._last_good = journal.latest_snapshot[1]
        self._dump: Dump | None = None
        self._reader: RunReader | None = None
        self._diagnoser = Diagnoser()

    def investigate(self, from_pipelines: Sequence[Event], *, keep_last_good: bool) -> Outcome | None:
        """None if the values were meant. Whatever happens, the variables are left as they were, or as last good."""
        final = self._state.read()
        try:
            names = provenance.names_of_live_variables()
            spoiled = sorted({mark.key for mark in self._failure.marks if mark.place == "variable"})
            self._report.variables = [names.get(key, "(unnamed)") for key in spoiled]
            with self._noting("The state before the failing step could not be rebuilt"):
                self._rebuild_last_good()
            with self._noting("The replay failed"):
                if self._is_harmless(self._record(from_pipelines, names, spoiled)):
                    self._discard()
                    return None
            with self._noting("The batch and the weights could not be saved"):
                self._keepsakes.save_batch(self._step.batch)
                self._state.assign(self._last_good)
                self._keepsakes.save_weights(self._last_good, names, self._model)
            if keep_last_good:
                final = self._last_good
            return self._conclude()
        finally:
            self._state.assign(final)

    @contextlib.contextmanager
    def _noting(self, loss: str) -> Iterator[None]:
        """Nothing that goes wrong here may hide the failure itself."""
        try:
            yield
        except Exception as error:
            self._report.notes.append(f"{loss} ({reason_of(error)}).")

    def _rebuild_last_good(self) -> None:
        """Without probes, which can change the rounding, and over many steps the course of training."""
        state, (first, _) = self._state, self._journal.latest_snapshot
        steps = [step for step in self._earlier if step.number >= first]
        fallback = f"The last good weights are those from before step {first:,}."
        self._report.notes.append(fallback)
        state.assign(self._last_good)
        for step in steps:
            state.assign(step.changes)
            step.run_again()
        totals, bad_variables = state.check()
        if steps and marks_of(None, bad_variables) - self._failure.tolerated:
            return
        self._report.notes.remove(fallback)
        self._before_changes = state.read()
        state.assign(self._step.changes)
        # What was assigned from outside may be the very fault.
        is_good = not marks_of(None, state.check()[1]) - self._failure.tolerated
        self._last_good = state.read() if is_good else self._before_changes
        expected = steps[-1].totals if steps else None
        if expected is not None and len(expected) == len(totals) and not np.array_equal(totals, expected, True):
            self._report.notes.append(f"The replayed weights differ from those of the run itself. {_WHY_NOT}")

    def _record(self, from_pipelines: Sequence[Event], names: dict[int, str], spoiled: list[int]) -> Marks:
        state, dump = self._state, Dump(self._folder, side_file.Header(), Mode.FULL_HEALTH)
        self._dump, scribe = dump, _Scribe(dump)
        dump.name_variables(names)
        for event in from_pipelines:
            dump.write_event(event, self._step.number)
        state.assign(self._journal.oldest_snapshot)
        for step in (*self._earlier, self._step):
            if step is self._step:
                state.assign(self._before_changes)
            scribe.begin(step)
            with hooks.heard_only_by(scribe):
                state.assign(step.changes)
                first_event = len(scribe.events_of_step)
                results = step.run_again()
        events = scribe.events_of_step[first_event:]
        marks = marks_of(results, state.check()[1]) - self._failure.tolerated
        with hooks.heard_only_by(scribe):  # What a write made shows only when it is read.
            state.read(spoiled[:: max(1, len(spoiled) // 100)])
        scribe.window.write()
        dump.write_history(scribe.history.all_series())
        finding = next((finding for finding in self._diagnose().findings if finding.harmful), None)
        if finding is None:
            outcome = "no op of TensorFlow's made it" if marks else f"it did not come back. {_WHY_NOT}"
            self._report.notes.append(f"Step {self._step.number:,} was replayed, and {outcome.rstrip('.')}.")
            return marks
        self._report.reproduced = True
        with self._noting("The origin's values could not be kept"):
            assert self._diagnoser.navigator is not None
            scene = Scene(self._diagnoser.navigator, finding, self._step, events, self._rewind, state)
            values, self._report.element = scene.examine(self._keepsakes.room)
            self._keepsakes.save_values(values)
            self._report.notes += scene.notes
        return marks

    def _rewind(self) -> None:
        self._state.assign({**self._before_changes, **self._step.changes})

    def _is_harmless(self, marks_again: Marks) -> bool:
        has_nan = any(mark.kind == NAN for mark in self._failure.marks)
        came_back = marks_again >= self._failure.marks
        return came_back and not has_nan and not self._report.reproduced and self._diagnose().verdict == "harmless"

    def _discard(self) -> None:
        assert self._dump is not None
        self._dump.delete()

    def _diagnose(self) -> Diagnosis:
        assert self._dump is not None
        self._dump.flush()
        self._reader = self._reader or RunReader(self._dump.location)
        self._reader.refresh(self._dump.location)
        for _ in self._reader.read():
            pass
        return self._diagnoser.diagnose(self._reader.snapshot())

    def _conclude(self) -> Outcome:
        report, keepsakes, diagnosis = self._report, self._keepsakes, None
        report.files, report.notes = keepsakes.files, report.notes + keepsakes.notes
        with self._noting("The replay could not be written"):
            if self._dump is not None:
                self._dump.annotate(report)
                self._dump.annotate(side_file.End(time.time()))
                diagnosis = self._diagnose()
        lines = [f"Step {report.step:,} left {report.kinds} behind."]
        if diagnosis is None:
            findings = (without_origin(report, ""),)
            diagnosis = Diagnosis(name=".", verdict="harmful", notes=tuple(report.notes), findings=findings)
        lines += [*describe(diagnosis, harmless=False, colours=False)[1:], ""]
        if self._dump is not None:
            lines.append(f"  Open it: tensorboard --logdir {plain(shell_quoted(self._folder))}")
        folder = os.path.join(self._folder, os.path.dirname(keepsakes.files[0])) if keepsakes.files else None
        return Outcome(diagnosis, folder, lines)
