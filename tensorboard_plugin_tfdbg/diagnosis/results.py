"""What a diagnosis says. These fields are public: `tfdbg diagnose --json` prints them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from ..formats.guard_records import Element, Losses, RootKind, Trial
from ..formats.health import Health
from ..formats.input_records import BatchRow
from ..formats.progress_records import Stage

Verdict = Literal["harmful", "harmless", "clean", "unknown"]
Phase = Literal["input", "forward", "backward", "update"]
SymptomKind = Literal[
    "silent_overflow",
    "loss_scale_collapse",
    "gradient_underflow",
    "dead_units",
    "saturated_units",
    "no_gradient",
    "vanishing_gradient",
    "spike",
    "growth",
]
StepRole = Literal[
    "forward_op",  # Its gradient is the next step.
    "origin",
    "first_seen",  # The op that made the value is not in the dump.
    "constant",
    "shared",  # With all replicas.
    "after_gap",  # Ops before it are left out of a long path.
    "becomes_nan",
    # The last step also has one of these.
    "result",
    "written",
    "unused",
    "absorbed",
    "update_skipped",
    "records_end",
]
REMARKS: dict[StepRole, str] = {
    "forward_op": "forward op",
    "origin": "origin",
    "first_seen": "first seen here",
    "constant": "constant",
    "shared": "shared with all replicas",
    "after_gap": "after more ops",
    "becomes_nan": "becomes NaN",
    "result": "result",
    "written": "written to",
    "unused": "not used",
    "absorbed": "finite again",
    "update_skipped": "update skipped",
    "records_end": "records end",
}


class Displayable(msgspec.Struct, frozen=True):
    """Python and IPython ask a value itself how it looks, so this is the one import that leads up the layers."""

    def __repr__(self: Any) -> str:
        from ..render import display

        return display.summary(self)

    def __str__(self: Any) -> str:
        from ..render import display

        return display.text(self)

    def _repr_html_(self: Any) -> str:
        from ..render import display

        return display.html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


class PathStep(msgspec.Struct, frozen=True, kw_only=True):
    """One op on the way from an origin to where its value ended."""

    ref: str  # For the `event` route.
    op_type: str | None
    op_name: str | None  # Eager ops have no name.
    file: str | None
    line: int | None
    health: Health | None
    remark: str | None  # Its roles in words, such as "origin, written to w".
    cell: int | None = None
    roles: tuple[StepRole, ...] = ()

    @property
    def is_start(self) -> bool:
        """Whether the value was made here, or first seen here."""
        return "origin" in self.roles or "first_seen" in self.roles


class Growth(msgspec.Struct, frozen=True, kw_only=True):
    """Where a divergence began."""

    step: int | None
    tensor: str  # As it would be named in a sentence.
    op_type: str | None
    op_name: str | None
    file: str | None
    line: int | None
    magnitude_before: float  # Its largest absolute value in that step,
    magnitude_after: float  # and in the last step before the overflow.
    training_step: int | None = None  # `step` is its function's own count.
    cell: int | None = None


class Root(msgspec.Struct, frozen=True, kw_only=True):
    """What the user has to change."""

    kind: RootKind
    step: int | None  # The training step in which it began.
    file: str | None  # With `line`, what to edit.
    line: int | None
    explanation: str
    fix: str
    proven: bool  # The trial of its kind cured the run.
    code: str | None = None  # The text of that line,
    fixed_code: str | None = None  # and the same with the fix, where that is sure.
    cell: int | None = None
    ref: str = ""  # An event from which the page finds the file.
    row: BatchRow | None = None


class Finding(Displayable, frozen=True, kw_only=True):
    """One origin of NaN or Inf, with all its repeats."""

    harmful: bool
    certain: bool
    step: int | None  # The first step in which it did harm or, if harmless, appeared.
    phase: Phase | None  # Not known where the op that made it was not recorded.
    op_type: str | None  # For `backward`, the forward op whose gradient failed.
    op_name: str | None
    file: str | None
    line: int | None
    code: str | None  # The text of that line.
    cause: str
    explanation: str  # What was made and why.
    consequence: str  # What the value reached, or why it was harmless.
    suggestion: str | None
    doubt: str | None  # Why it is not certain, and what to record to be sure.
    count: int
    last_step: int | None
    variables: tuple[str, ...]  # Those that it spoiled.
    ref: str  # The event whose stack holds `file` and `line`.
    path: tuple[PathStep, ...]
    growth: Growth | None = None  # For the cause `divergence`.
    element: Element | None = None  # For the guard's replay.
    worker: str | None = None  # In a job, the one that made it first, such as "worker 1".
    workers: tuple[str, ...] = ()  # All that made it.
    training_step: int | None = None  # How many training steps came before it. With no training at all, `step`.
    stage: Stage | None = None
    model: str | None = None  # Its name.
    epoch: int | None = None  # This and the batch count from 1, as Keras prints them.
    batch: int | None = None
    iteration: int | None = None  # The optimizer's count, which outlives a resume.
    cell: int | None = None  # If `file` is a cell of a notebook, the number that the notebook shows beside it.
    root: Root | None = None
    proof: str | None = None  # How far the root can be trusted, or which command would tell it.
    trials: tuple[Trial, ...] = ()
    losses: Losses | None = None  # Of the failing run, in the steps of the trials.
    loop_iteration: int | None = None  # From 0, if the op is in a loop of a compiled function.


class Symptom(Displayable, frozen=True, kw_only=True):
    """Trouble short of NaN. It never changes the verdict."""

    kind: SymptomKind
    step: int | None  # The training step in which it began.
    file: str | None
    line: int | None
    explanation: str  # With the evidence in numbers.
    suggestion: str
    layer: str | None = None
    model: str | None = None
    op_type: str | None = None
    code: str | None = None  # The text of that line.
    cell: int | None = None
    worker: str | None = None  # In a job, the first that had it.
    ref: str = ""  # An event whose stack holds `file` and `line`, if one was kept.


class Diagnosis(Displayable, frozen=True, kw_only=True):
    """The verdict on one run. Harmful findings come first, the earliest first."""

    name: str
    verdict: Verdict
    notes: tuple[str, ...]  # What limits the verdict: losses, and how to record again.
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...] = ()  # Of tensors that are nearing their dtype's limit.
    files: tuple[str, ...] = ()  # What the guard saved, relative to the run's folder.
    symptoms: tuple[Symptom, ...] = ()  # The most important first. Of a harmful run, those from before its NaN.
    unchecked_symptoms: tuple[SymptomKind, ...] = ()  # The kinds that this recording could not show.


def verdict_on(findings: Sequence[Finding], blind: bool) -> Verdict:
    """`blind`: a fault could have gone unseen."""
    if any(finding.harmful for finding in findings):
        return "harmful"
    return "unknown" if blind else "harmless" if findings else "clean"
