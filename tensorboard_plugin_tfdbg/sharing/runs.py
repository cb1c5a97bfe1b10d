"""A run that has been read for sharing, and the account of what was taken from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..diagnosis.navigator import Navigator
from ..diagnosis.results import Diagnosis
from ..store.files import DumpFile
from ..store.recording import Recording
from ..store.runs import RunLocation
from ..store.sources import SourceFile
from ..store.stacks import Owner
from .privacy import Privacy


class CannotShare(Exception):
    """Its message is for the user."""


class FileLost(CannotShare):
    def __init__(self, file: DumpFile) -> None:
        super().__init__(f"{file.name} could not be read again: it has changed, or is out of reach. Try again.")


@dataclass(frozen=True)
class SharedRun:
    location: RunLocation
    navigator: Navigator
    diagnosis: Diagnosis
    privacy: Privacy


@dataclass
class Contents:
    """What a pack or a report includes, to be told to the one who shares it."""

    runs: list[str] = field(default_factory=list)  # A sentence for each run.
    sources: list[str] = field(default_factory=list)
    tensors: list[str] = field(default_factory=list)  # Those of which every element is included.
    tensors_left_out: int = 0  # For their size.
    has_extremes: bool = False
    has_element: bool = False  # The inputs that the guard found behind a bad element.

    def add_run(self, diagnosis: Diagnosis, privacy: Privacy, extent: str) -> None:
        self.runs.append(f"{privacy.text(diagnosis.name)}: {diagnosis.verdict}{extent and f', with {extent}'}")
        self.has_element |= any(finding.element and finding.element.inputs for finding in diagnosis.findings)


def users_sources(recording: Recording, diagnosis: Diagnosis) -> set[SourceFile]:
    """An installed package counts only where a finding points into it."""
    named = {file for one in diagnosis.findings for file in (one.file, *(hop.file for hop in one.path))}
    return {one for one in recording.sources.files if one.owner == Owner.USER or one.path in named}


def spell_steps(steps: Iterable[int]) -> str:
    """Such as "steps 0, 5 to 9 and 200"."""
    spans: list[list[int]] = []
    for step in sorted({step for step in steps if step >= 0}):
        if spans and spans[-1][-1] == step - 1:
            spans[-1].append(step)
        else:
            spans.append([step])
    if not spans:
        return "no numbered step"
    *first, last = (f"{span[0]} to {span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
    return f"steps {', '.join(first)} and {last}" if first else f"step{'s' * (len(spans[0]) > 1)} {last}"
