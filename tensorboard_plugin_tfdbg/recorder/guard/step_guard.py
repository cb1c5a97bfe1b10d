"""The guard of one step function: it runs the steps, checks what they leave behind, and replays one that fails."""

from __future__ import annotations

import dataclasses
import threading
from typing import Any

from ...formats.health import NAN
from ...formats.progress_records import Position
from ..core.call_sites import CallSite
from ..core.notices import explaining_wait, reason_of, warn_once
from .errors import NonFiniteError
from .failure_report import FailureReport
from .guard_run import GuardedRun, cannot_check, run_in
from .interface import Adapter, BadValues, Step, Values, bad_values_in
from .journal import Journal, assigned_at
from .memory import available_memory
from .reaction import OnFailure, Reaction
from .replay import Failure, Replay
from .training_watch import TrainingWatch

DISK_LIMIT = 1 << 30
TRIAL_SECONDS = 120
DEFAULT_BATCH_LIMIT = 1 << 29  # For each snapshot. A large machine is no reason to keep more.
_SHARE_OF_MEMORY = 0.5

_thread = threading.local()


@dataclasses.dataclass(frozen=True)
class Settings:
    on_failure: OnFailure = "raise"
    max_skips: int = 3
    snapshot_every: int = 100
    memory_limit: int | None = None
    disk_limit: int = DISK_LIMIT
    trial_seconds: float = TRIAL_SECONDS

    def __post_init__(self) -> None:
        if self.on_failure not in ("raise", "stop", "skip"):
            raise ValueError(f'on_failure must be "raise", "stop" or "skip", but is {self.on_failure!r}.')
        lowest = {"max_skips": 0, "snapshot_every": 1, "memory_limit": 1, "disk_limit": 0, "trial_seconds": 0}
        for name, least in lowest.items():
            value = getattr(self, name)
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            if not (is_number and value >= least) and (name, value) != ("memory_limit", None):
                raise ValueError(f"{name} must be a number of at least {least}, but is {value!r}.")

    def room(self) -> int:
        """In bytes, for a guard that is made now."""
        return int(min(self.memory_limit or available_memory() * _SHARE_OF_MEMORY, 1 << 62))

    def reaction(self) -> Reaction:
        return Reaction(self.on_failure, self.max_skips)


class StepGuard:
    def __init__(self, adapter: Adapter, folder: str, settings: Settings, reaction: Reaction | None = None) -> None:
        self._adapter, self._state, self._folder, self._settings = adapter, adapter.state, folder, settings
        self.reaction = reaction or settings.reaction()
        self.has_skipped = False  # The last call gave no healthy results.
        batch_limit = self._state.room if settings.memory_limit else min(DEFAULT_BATCH_LIMIT, self._state.room)
        self.journal = Journal(adapter, settings.snapshot_every, batch_limit)
        self._tolerated: BadValues = set()  # What a replay showed to be meant.
        self._bad_at_first: dict[int, CallSite | None] = {}
        self._obstacle: str | None = None
        self._keeps_batches = True
        self.training = TrainingWatch(adapter, folder)

    @property
    def _run(self) -> GuardedRun:
        return run_in(self._folder, self._adapter.open_dump)

    @property
    def is_disabled(self) -> bool:
        return self._obstacle is not None

    def disable(self, obstacle: str | None) -> None:
        """If there is an obstacle, it says so, and from now on only runs the steps."""
        if obstacle is not None and self._obstacle is None:
            self._obstacle = obstacle
            self.forget()
            self._run.say_unguarded(obstacle)

    def forget(self) -> None:
        """Frees the snapshots and the batches."""
        self.journal.clear()

    def run(self, step: Step) -> Any:
        adapter, given, self.has_skipped = self._adapter, step.batch, False
        is_claimed = adapter.claims_step()
        before = self.begin(step) if is_claimed else None
        if not is_claimed or self._obstacle is not None:
            return adapter.run(step, given, is_guarded=False)
        try:
            results = adapter.run(step, given, is_guarded=True)
        except adapter.end_of_data:  # It may have taken some steps before.
            step.ran_out, step.count = True, step.count - 1
            self.end(step, None, before)
            raise
        except BaseException:
            self.forget()  # Half a step cannot be replayed.
            raise
        return self.end(step, results, before)

    def begin(self, step: Step) -> Values | None:
        """With `end`, which takes what it returns, for a step that the program runs itself."""
        try:
            return self._begin(step) if self._obstacle is None else None
        except Exception as error:
            self.fail(error)
            return None

    def fail(self, error: Exception) -> None:
        self.disable(cannot_check(f"further steps, after a fault of its own ({reason_of(error)})"))

    def _begin(self, step: Step) -> Values | None:
        """Returns the true state before the step, if that may be skipped. A replay would only come close to it."""
        self.disable(self._adapter.obstacle())
        if self._obstacle is not None:
            return None
        with self._adapter.heard_only_by():
            step.batch = self._adapter.copy_batch(step.batch)
            if self._keeps_batches and self.journal.begin(step):
                self._adapter.pipeline_events()  # Or they would pile up.
            return self._state.read() if self.reaction.may_skip and self._state.fits else None

    def end(self, step: Step, results: Any, before: Values | None) -> Any:
        try:
            with self._adapter.heard_only_by():
                failure = self._check(step, results, before)
                going_on = failure and self._investigate(failure)
        except NonFiniteError as error:  # Without the frames, which hold snapshots for as long as it is kept.
            raise error.with_traceback(None) from None
        except Exception as error:
            self.fail(error)
            return results
        return results if going_on is None else self._skip(*going_on, results)

    def _check(self, step: Step, results: Any, before: Values | None) -> Failure | None:
        adapter, state, before = self._adapter, self._state, self._state.completed(before)
        self._keeps_batches = self.journal.end(step)
        step.position = step.position or self._position_of(step)
        if not state.fits:
            warn_once("snapshot", self._why_no_snapshot() + " Each step is still checked, but cannot be replayed.")
        for key in state.initially_bad.keys() - self._bad_at_first.keys():
            self._bad_at_first[key] = assigned_at.get(key)
        step.checked = adapter.check(results)
        bad, tolerated = step.checked.bad, self._tolerated
        if bad:
            at_first = bad_values_in("variable", state.initially_bad)
            tolerated = tolerated | {one for one in at_first if one.kind != NAN or one.key not in state.weights}
        is_training = step.position.stage == "training"
        self._run.count(step.count, trains=is_training, tolerated=bool(bad) and bad <= tolerated)
        if bad <= tolerated:
            adapter.accept_check()
            if is_training and not step.ran_out:
                self.training.add(step.position, step.count, step.checked, results)
            return None
        with_nan = {key: site for key, site in self._bad_at_first.items() if state.initially_bad[key] & NAN}
        return Failure(step, bad - tolerated, tolerated, before, adapter.pipeline_events(), with_nan)

    def _position_of(self, step: Step) -> Position:
        """What trains nothing comes after the steps that this thread has trained."""
        if self._state.trains:
            _thread.training_steps = step.number + step.count
            return Position(training_step=step.number, stage="training")
        return Position(training_step=getattr(_thread, "training_steps", step.number))

    def _investigate(self, failure: Failure) -> tuple[Values, Replay | None] | None:
        """If the step is to be skipped: the state to go back to, and its replay."""
        step, replay = failure.step, None
        with self._adapter.reporting(), FailureReport(self._adapter, self._folder, self._settings.disk_limit) as report:
            report.blame(step.number, step.position or Position(), failure.bad)
            waiting = f"The guard is replaying the last steps, to see where their {report.record.kinds} came from."
            if self.journal.segments:
                replay = Replay(self._adapter, report, self.journal, failure)
                with explaining_wait(waiting):
                    is_meant = replay.investigate(self._settings.trial_seconds)
            else:
                is_meant = False
                self._describe_without_replay(report, step)
            may_be_a_mask = step.checked is not None and failure.bad <= step.checked.possible_masks
            if is_meant or (may_be_a_mask and not report.record.reproduced):
                self._tolerate(failure, report, is_meant)
                return None
            outcome = report.conclude()
        self.forget()
        good = self._last_good(failure, replay)
        return (good or {}, replay) if self.reaction.to(outcome, can_go_back=good is not None) else None

    def _describe_without_replay(self, report: FailureReport, step: Step) -> None:
        report.record.was_replayed = False
        report.record.notes.append(self._adapter.why_not_kept if self._state.fits else self._why_no_snapshot())
        with report.noting("The batch could not be kept"):
            parts = step.parts() if self._keeps_batches else []
            batches = [part.whole_batch() for part in parts]
            batch = batches[0] if len(batches) == 1 else {str(i): one for i, one in enumerate(batches)} or step.batch
            report.blame_batch(batch)
            report.save_batch(batch)
        report.locate(steps_since=step.count)

    def _why_no_snapshot(self) -> str:
        return (
            f"A snapshot of the variables takes {self._state.size_in_bytes:,} bytes, and the memory limit is "
            f"{self._state.room:,}. Raise it with memory_limit, or --memory-limit."
        )

    def _tolerate(self, failure: Failure, report: FailureReport, is_meant: bool) -> None:
        self._tolerated |= failure.bad
        self._run.count(0, trains=False, tolerated=True)
        if not is_meant:
            self._run.say_unguarded(
                f"Step {failure.step.number:,} gave a tensor with {report.record.kinds} in it, which may be a mask. "
                "The guard could not replay the step to be sure, and lets it pass."
            )

    def _last_good(self, failure: Failure, replay: Replay | None) -> Values | None:
        """The true state before the step, but for a variable that was spoiled by an assignment just before it."""
        if failure.before is None or not self.reaction.may_skip:
            return None
        final = self._state.read()
        try:
            self._state.assign(failure.before)
            spoiled = {one.key for one in self._adapter.check().bad - failure.tolerated}
            good = {**failure.before, **{key: replay.last_good[key] for key in spoiled if replay}}
            self._state.assign(good)
            return None if self._adapter.check().bad - failure.tolerated else good
        finally:
            self._state.assign(final)

    def _skip(self, good: Values, replay: Replay | None, failed: Any) -> Any:
        """The other steps of the same call are taken again, one by one. Returns the last healthy results, if any."""
        healthy = []
        with self._adapter.heard_only_by():
            self._state.assign(good)
            for part in replay.parts_before if replay else ():
                healthy = [self._adapter.run_again(part)]
        for part in replay.parts_after if replay else ():
            results = self.run(part)
            healthy = healthy if self.has_skipped else [results]
        self.has_skipped = not healthy
        return healthy[0] if healthy else failed
