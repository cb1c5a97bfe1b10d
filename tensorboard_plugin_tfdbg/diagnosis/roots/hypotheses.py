"""A possible root, and the fault that it is to explain."""

from __future__ import annotations

import enum
import functools
from dataclasses import dataclass
from typing import NamedTuple

from ...dialects.epsilons import Epsilons, epsilons_for
from ...formats.guard_records import RootKind
from ...formats.input_records import BatchRow, StepInputs
from ...store.index.sources import Frame
from ...store.model.refs import Ref
from ...structure.navigator import Navigator
from ..explain.evidence import Evidence
from ..explain.origins import PlacedOrigin
from ..results import Finding
from .remedies import Remedy
from .statements import Edit, Statement


class Support(enum.IntEnum):
    CONTRAST = 0  # It is tried only because users will wonder. A cure may just put the failure off.
    POSSIBLE = 1  # It is the root if its trial cures the run.
    LIKELY = 2  # It is the root unless a trial shows otherwise.


class Experiment(NamedTuple):
    key: str  # Stored with the trial, so it must keep its meaning.
    condition: str  # Such as "without row 6".
    remedy: Remedy


@dataclass(frozen=True, kw_only=True)
class Hypothesis:
    kind: RootKind
    support: Support = Support.LIKELY
    explanation: str
    fix: str
    step: int | None  # In which it began, by the function's own count.
    ref: Ref  # The event whose stack holds `frame`.
    frame: Frame | None
    edit: Edit | None = None
    experiment: Experiment | None = None
    row: BatchRow | None = None


@dataclass(frozen=True)
class Fault:
    navigator: Navigator
    finding: Finding
    placed: PlacedOrigin
    evidence: Evidence

    @functools.cached_property
    def inputs(self) -> StepInputs | None:
        time, records = self.navigator.time(self.placed.first_moment), self.navigator.recording.annotations.step_inputs
        return next((one for one in records if one.time >= time and one.step == self.finding.step), None)

    @functools.cached_property
    def statement(self) -> Statement:
        return self.statement_at(self.placed.frame)

    def statement_at(self, frame: Frame | None) -> Statement:
        lines = self.navigator.recording.sources.lines(frame.source) if frame and frame.source else []
        return Statement(lines, frame.line if frame else 0, self.evidence.advice)

    @property
    def is_about_size(self) -> bool:
        """Whether values grew too large, rather than left an op's domain."""
        is_too_large = self.finding.cause in ("divergence", "overflow", "half_precision_overflow")
        return is_too_large or (self.finding.cause == "optimizer_state" and self.evidence.inf and not self.is_narrow)

    @property
    def is_narrow(self) -> bool:
        return self.evidence.dtype in ("float16", "bfloat16")

    @property
    def epsilons(self) -> Epsilons:
        return epsilons_for(self.evidence.dtype)

    @property
    def onset(self) -> int:
        """The step in which values began to grow, or else the one that failed."""
        growth = self.finding.growth
        return growth.step if growth and growth.step is not None else self.finding.step or 0

    def clock_step(self, own: int | None) -> int | None:
        """The training step in which the failing function had counted so far."""
        finding = self.finding
        if own is None or finding.step is None or finding.training_step is None or finding.stage == "validation":
            return finding.training_step
        return max(0, finding.training_step - self.placed.training_steps_since(own))

    def when(self, own: int | None) -> str:
        """Such as "step 4"."""
        if self.finding.stage == "validation" and self.finding.batch is not None and own is not None:
            batch = self.finding.batch - ((self.finding.step or 0) - own)
            return f"validation batch {batch:,}" if batch > 0 else "an earlier validation"
        step = self.clock_step(own)
        return "the failing step" if step is None else f"step {step:,}"
