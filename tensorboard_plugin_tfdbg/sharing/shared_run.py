"""A run that has been read for sharing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from ..diagnosis.results import Diagnosis
from ..dialects.code_owners import Owner
from ..store.discovery.run_locations import RunLocation
from ..store.index.sources import SourceFile
from ..store.io.dump_files import DumpFile
from ..store.model.recording import Recording
from ..structure.navigator import Navigator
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

    @property
    def title(self) -> str:
        return self.privacy.run_name(self.location.title)

    def titled_diagnosis(self) -> Diagnosis:
        """To be read by people. Nothing has been left out of it yet."""
        return replace(self.diagnosis, name=self.location.title)


def users_sources(recording: Recording, diagnosis: Diagnosis) -> set[SourceFile]:
    """An installed package counts only where a finding or a symptom points into it."""
    named = {file for one in diagnosis.findings for file in (one.file, *(hop.file for hop in one.path))}
    named.update(symptom.file for symptom in diagnosis.symptoms)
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
