"""Runs steps, checks what they leave behind, and does what the user chose when one fails."""

from __future__ import annotations

import dataclasses
import os
import weakref
from collections import deque
from typing import Any, Literal

from .. import hooks, internals
from ..events import Event
from ..internals import tf
from ..messages import show
from ..output.folders import resolved
from .errors import NonFiniteError, refusal
from .journal import Journal, Step, with_own_arrays
from .marks import Marks, marks_of
from .replay import Failure, Replay
from .state import State

OnFailure = Literal["raise", "stop", "skip"]
DEFAULT_LIMIT = 1 << 30
_PIPELINE_EVENTS_KEPT = 4
_STRATEGIES = (
    "_DefaultDistributionStrategy",
    "_DefaultDistributionStrategyV1",
    "MirroredStrategy",
    "OneDeviceStrategy",
)


@dataclasses.dataclass(frozen=True)
class Settings:
    on_failure: OnFailure = "raise"
    max_skips: int = 3
    snapshot_every: int = 100
    memory_limit: int = DEFAULT_LIMIT
    disk_limit: int = DEFAULT_LIMIT

    def __post_init__(self) -> None:
        if self.on_failure not in ("raise", "stop", "skip"):
            raise ValueError(f'on_failure must be "raise", "stop" or "skip", but is {self.on_failure!r}.')
        for name, least in (("max_skips", 0), ("snapshot_every", 1), ("memory_limit", 1), ("disk_limit", 0)):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not value >= least:
                raise ValueError(f"{name} must be a number of at least {least}, but is {value!r}.")


class Guardian:
    def __init__(self, logdir: str | os.PathLike[str], settings: Settings) -> None:
        self.folder, self.settings = resolved(logdir), settings
        self.state = State()
        self.model: Any = None  # The Keras model, if it is one that is trained.
        self.has_stopped = self.has_skipped = False  # The latter of the last step.
        self._journal = Journal(self.state, settings.snapshot_every, settings.memory_limit)
        self._tolerated: Marks = set()  # What was there at first, or what a replay showed to be meant.
        self._from_pipelines: deque[Event] = deque(maxlen=_PIPELINE_EVENTS_KEPT)
        self._skips = 0
        hooks.watch(self.state)
        weakref.finalize(self, hooks.unwatch, self.state).atexit = False

    def adopt_all_variables(self) -> None:
        """An eager op is seen only after it has run, which is too late for a write."""
        for variable in internals.live_objects(tf.Variable):
            for handle in internals.handles_of(variable):
                self.state.adopt(handle)

    def forget(self) -> None:
        """Frees the snapshots and the batches."""
        self._journal.clear()

    def run(self, step: Step) -> Any:
        _refuse_among_workers()
        given, step.batch, self.has_skipped = step.batch, with_own_arrays(step.batch), False
        with hooks.heard_only_by():
            if self._journal.begin(step):
                self._from_pipelines += hooks.unheard_pipeline_news()
        hooks.watch_this_thread()
        try:
            with self.state.stepping():
                results = step.run(given)
        except BaseException:
            self.forget()  # Half a step cannot be replayed.
            raise
        self._journal.end()
        with hooks.heard_only_by():
            step.totals, bad_variables = self.state.check()
            marks = marks_of(results, bad_variables)
        if marks:
            self._tolerated |= marks_of(None, self.state.initially_bad)
            if marks - self._tolerated:
                self._handle(Failure(step, marks - self._tolerated, self._tolerated))
        return results

    def _handle(self, failure: Failure) -> None:
        may_skip = self.settings.on_failure == "skip" and self._skips < self.settings.max_skips
        with hooks.heard_only_by():
            self._from_pipelines += hooks.unheard_pipeline_news()
            replay = Replay(self.folder, self.state, self._journal, failure, self.settings.disk_limit, self.model)
            outcome = replay.investigate(list(self._from_pipelines), keep_last_good=may_skip)
        if outcome is None:
            self._tolerated |= failure.marks
            return
        self.forget()
        if may_skip:
            self._skips, self.has_skipped = self._skips + 1, True
            left = self.settings.max_skips - self._skips
            show(["", *outcome.lines, f"  The batch is skipped, and training goes on ({left} more may be).", ""])
        elif self.settings.on_failure == "stop":
            self.has_stopped = True
            show(["", *outcome.lines, "  Training is stopped.", ""])
        else:
            skipped = [f"  {self._skips} batches were skipped before, which is the limit."] * bool(self._skips)
            message = "\n".join([*outcome.lines, *skipped])
            raise NonFiniteError(message, failure.step.number, outcome.diagnosis, outcome.folder)


def refuse_unless_local(strategy: Any) -> None:
    """Other workers would wait for a replay that they know nothing of."""
    if not any(kind.__name__ in _STRATEGIES for kind in type(strategy).__mro__):
        raise refusal(f"{type(strategy).__name__} runs on more than this process's own devices")


def _refuse_among_workers() -> None:
    """A step is usually called outside its strategy's scope, so the strategy itself is not at hand."""
    server = internals.collective_server()
    if server is not None and sum(len(job.tasks) for job in server.cluster.job) > 1:
        raise refusal("this process is one of several workers")
