"""Diagnoses the run's own files while it goes on, and tells the user of the first harm."""

from __future__ import annotations

import enum
from collections.abc import Hashable

import msgspec

from ..cli.terminal import plain, shell_quoted
from ..cli.text import describe
from ..diagnosis.results import Diagnosis, Finding
from ..formats.health import NAN, flags_of
from ..logdir import Run
from ..store.discovery import RunLocation
from .messages import show, warn


class Moment(enum.IntEnum):
    """How much has been seen of what became of the latest bad values. A result may yet be masked by a later op."""

    EAGER_OP = 0
    CALL = 1
    STEP_OVER = 2
    RESULT_FINAL = 3  # It was fetched from a session, or freed with no op having taken it.
    LONG_SERIES = 4
    END = 5


class Judge:
    def __init__(self, location: RunLocation, folder: str) -> None:
        self._run, self._folder = Run(location), folder
        self._suspected: set[Hashable] = set()
        self.has_announced = self._has_warned = False
        self.diagnosis: Diagnosis | None = None

    def finds_new_harm(self) -> bool:
        self.diagnosis = self._run.diagnose()
        before = self._suspected  # A mask that has yet to be used is among them for a while.
        self._suspected = {(f.op_type, f.op_name, f.file, f.line) for f in self.diagnosis.findings if f.harmful}
        return bool(self._suspected - before)

    def announce(self, moment: Moment) -> bool:
        """True the one time that it tells of harm."""
        if self.diagnosis is None or self.has_announced:
            return False
        harms = tuple(
            finding for finding in self.diagnosis.findings if finding.harmful and _is_settled(finding, moment)
        )
        if not harms:
            self._warn_of_limits(self.diagnosis)
            return False
        self.has_announced = True
        folder = shell_quoted(self._folder)
        shown = msgspec.structs.replace(self.diagnosis, findings=harms[:1], notes=(), warnings=())
        heading = "tfdbg: NaN or Inf has reached a result or a variable."
        show(["", heading, *describe(shown)[1:], "", f"  Open it: tensorboard --logdir {plain(folder)}", ""])
        return True

    def _warn_of_limits(self, diagnosis: Diagnosis) -> None:
        if diagnosis.warnings and not self._has_warned:
            self._has_warned = True
            warn(diagnosis.warnings[0])


def _is_settled(finding: Finding, moment: Moment) -> bool:
    last = finding.path[-1]
    if finding.variables or moment == Moment.END:
        return True
    if "skipped" in (last.remark or ""):  # Loss scaling may yet settle.
        return moment == Moment.LONG_SERIES
    is_scalar = last.health is not None and last.health.size == 1
    if moment == Moment.CALL:
        return is_scalar
    # Many -Inf that nothing has taken yet are most likely a mask.
    return moment == Moment.RESULT_FINAL or (moment > Moment.CALL and (is_scalar or bool(flags_of(last.health) & NAN)))
