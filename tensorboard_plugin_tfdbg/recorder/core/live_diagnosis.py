"""Diagnoses the run's own files while it goes on, and tells the user of each harm."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Hashable, Iterator

import msgspec

from ...analysis import Analysis
from ...diagnosis.results import Diagnosis, Finding
from ...diagnosis.stored_diagnoses import with_refs
from ...formats.health import NAN, flags_of
from ...render.announcement import Announcement
from ...store.discovery.run_finder import RunLocation
from .announcing import SymptomAnnouncer, announce


class Trigger(enum.IntEnum):
    """Why the run is diagnosed now. The higher, the less likely is a later op to mask the latest bad values."""

    EAGER_OP = 0
    CALL = 1
    STEP_OVER = 2
    RESULT_FINAL = 3  # It was fetched from a session, or freed with no op having taken it.
    LONG_SERIES = 4
    END = 5


class LiveDiagnosis:
    def __init__(self, location: RunLocation, folder: str) -> None:
        self._analysis, self._folder = Analysis(location), folder
        self._told: set[Hashable] = set()
        self._earlier_counts: dict[Hashable, int] = {}  # Of harms that were told under earlier cells.
        self._models_told: set[str | None] = set()
        self._symptoms = SymptomAnnouncer(folder)
        self.diagnosis: Diagnosis | None = None
        self.harms: dict[Hashable, Finding] = {}  # A mask that has yet to be used is among them for a while.

    @property
    def has_announced(self) -> bool:
        return bool(self._told)

    def new_harms(self) -> list[Finding]:
        self.diagnosis = self._analysis.diagnose()
        before, self.harms = self.harms, dict(_harms_in(self.diagnosis))
        return [finding for key, finding in self.harms.items() if key not in before]

    def end_cell(self) -> None:
        """A later cell that makes a fault again is told again. Running a cell clears what it was told before."""
        self._earlier_counts = {key: finding.count for key, finding in self.harms.items() if key in self._told}
        self._symptoms.end_cell()

    def announce(self, trigger: Trigger, *, is_aftermath: bool) -> bool:
        """True if it tells of harm. A model's first fault speaks for its others.

        `is_aftermath`: the latest fault is from a model whose harm has been told, and not just from one of that name.
        """
        if self.diagnosis is None:
            return False
        untold = {key: finding for key, finding in self.harms.items() if not self._is_told(key, finding)}
        known = {None, *self._models_told} if is_aftermath else set()
        first_by_model: dict[str | None, Finding] = {}
        for finding in untold.values():
            if finding.model not in known and _is_settled(finding, trigger):
                first_by_model.setdefault(finding.model, finding)
        for key, finding in untold.items():
            if finding.model in (*known, *first_by_model):
                self._told.add(key)
                self._earlier_counts.pop(key, None)
        self._models_told.update(first_by_model)
        for finding in first_by_model.values():
            news = {"findings": (finding,), "symptoms": self._symptoms.take_untold(self.diagnosis)}
            shown = msgspec.structs.replace(self.diagnosis, notes=(), warnings=(), **news)
            heading = "tfdbg: NaN or Inf has reached a result or a variable."
            announce(Announcement(heading, shown, self._folder), colours=True)
        self._symptoms.tell(self.diagnosis)
        return bool(first_by_model)

    def tell_symptoms(self) -> None:
        self._symptoms.tell(self._analysis.diagnose())

    def _is_told(self, key: Hashable, finding: Finding) -> bool:
        return key in self._told and finding.count <= self._earlier_counts.get(key, finding.count)

    def settled_harms(self, earlier: set[Hashable]) -> list[Finding]:
        """Those that were announced, other than the earlier ones, without their links to events."""
        assert self.diagnosis is not None
        findings = tuple(finding for key, finding in self.harms.items() if key in self._told and key not in earlier)
        return list(with_refs(msgspec.structs.replace(self.diagnosis, findings=findings), lambda ref: "").findings)


def _harms_in(diagnosis: Diagnosis) -> Iterator[tuple[Hashable, Finding]]:
    """Each with a key that lasts as the run grows. Models may share a name and a line, but not a place in the order."""
    repeats: Counter[Hashable] = Counter()
    for finding in diagnosis.findings:
        if finding.harmful:
            place = finding.op_type, finding.file, finding.line, finding.model
            repeats[place] += 1
            yield (place, repeats[place]), finding


def _is_settled(finding: Finding, trigger: Trigger) -> bool:
    if finding.variables or trigger == Trigger.END:
        return True
    last = finding.path[-1]
    if "update_skipped" in last.roles:  # Loss scaling may yet settle.
        return trigger == Trigger.LONG_SERIES
    is_scalar = last.health is not None and last.health.size == 1
    if trigger == Trigger.CALL:
        return is_scalar
    is_untouched_data = finding.phase == "input" and len(finding.path) == 1 and not is_scalar
    if trigger == Trigger.STEP_OVER and is_untouched_data:  # It may be the next step's batch, which that will mask.
        return False
    # Many -Inf that nothing has taken yet are most likely a mask.
    return trigger == Trigger.RESULT_FINAL or (
        trigger > Trigger.CALL and (is_scalar or bool(flags_of(last.health) & NAN))
    )
