"""What a pack or a report holds and lacks. It is noted as the file is made, and then told to the one who shares it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from ..diagnosis.phrases import counted
from ..diagnosis.results import SymptomKind
from .options import Options
from .shared_run import SharedRun

_TENSORS_NAMED = 12


@dataclass
class Contents:
    runs: list[str] = field(default_factory=list)  # A sentence for each run.
    sources: list[str] = field(default_factory=list)
    tensors: list[str] = field(default_factory=list)  # Those of which every element is included.
    batches: list[str] = field(default_factory=list)
    has_extremes: bool = False
    has_element: bool = False  # The inputs that the guard found behind a bad element.
    has_training: bool = False  # The loss and the layers' magnitudes, step by step.
    symptoms: set[SymptomKind] = field(default_factory=set)
    common_users: set[str] = field(default_factory=set)  # Names that are anonymized only in some places.
    saved: set[str] = field(default_factory=set)  # What the guard saved, such as "batch.npz", whether or not included.
    left_out: list[str] = field(default_factory=list)  # Sentences.
    events_left_out: int = 0
    tensors_left_out: int = 0  # For their size.
    strings_left_out: int = 0
    values_from_batch: int = 0  # Of the origin. They go only where the batch goes.
    unreadable: list[str] = field(default_factory=list)  # Files of the guard's, each with the reason.

    def add_run(self, run: SharedRun, extent: str) -> None:
        diagnosis = run.diagnosis
        symptoms = f" ({counted(len(diagnosis.symptoms), 'symptom')})" * bool(diagnosis.symptoms)
        self.runs.append(f"{run.title}: {diagnosis.verdict}{symptoms}{extent and f', with {extent}'}")
        self.has_element |= any(finding.element and finding.element.inputs for finding in diagnosis.findings)
        self.has_training |= bool(run.navigator.recording.annotations.trainings)
        self.symptoms.update(symptom.kind for symptom in diagnosis.symptoms)
        quoted = (one.file for one in diagnosis.symptoms if one.file and one.code and run.privacy.source)
        self.sources += map(run.privacy.text, quoted)
        self.saved.update(name.rpartition("/")[2] for name in diagnosis.files)
        self.common_users.update(run.privacy.anonymizer.common_users if run.privacy.anonymizer else ())


class AccountEntry(msgspec.Struct, frozen=True):
    text: str
    details: list[str] = []


class Account:
    def __init__(self, contents: Contents, options: Options, *, names_flags: bool) -> None:
        self._contents, self._options, self._names_flags = contents, options, names_flags

    def held(self) -> Iterator[AccountEntry]:
        contents, options = self._contents, self._options
        yield from (AccountEntry(f"Run {line}.") for line in contents.runs)
        if options.no_source:
            none = f"Source files: none{self._flag(' (--no-source)')}."
            yield AccountEntry(f"{none} The names of files, functions, layers, ops and variables remain.")
        else:
            yield self._listed("Source files", "--no-source", list(dict.fromkeys(contents.sources)), "none")
        if options.no_values:
            none = f"Tensor values: none{self._flag(' (--no-values)')}."
            yield AccountEntry(f"{none} Shapes, counts and rough magnitudes remain.")
        else:
            none = "none, only counts of NaN, Inf and signs"
            yield self._listed("Tensor values", "--no-values", list(self._values()), none)
        if contents.batches:
            yield AccountEntry(f"The failing batch{self._flag(' (--with-batch)')}:", contents.batches)
        names = "Names of hosts and users, and home folders"
        if options.anonymize:
            kept = 'The name "{}" is also a common word, so it is replaced only in paths and in the names of runs.'
            remarks = list(map(kept.format, sorted(contents.common_users)))
            yield AccountEntry(f"{names}: replaced{self._flag(' (--anonymize)')}.", remarks)
        else:
            yield AccountEntry(f"{names}: included.{self._flag(' --anonymize replaces them.')}")

    def left_out(self) -> Iterator[AccountEntry]:
        return map(AccountEntry, self._left_out())

    def _left_out(self) -> Iterator[str]:
        contents, options = self._contents, self._options
        if "batch.npz" in contents.saved and not options.with_batch:
            count = contents.values_from_batch
            copies = f", and {counted(count, 'tensor')} of the origin that would show it" * bool(count)
            way = " tfdbg pack --with-batch includes it." * (not options.no_values)
            yield f"The failing batch{copies}.{self._flag(way)}"
        elif "batch.npz" not in contents.saved and options.with_batch:
            yield "A failing batch: there is none. Only the guard saves one."
        if "weights.npz" in contents.saved:
            yield "The last good weights."
        yield from (f"A file that cannot be read, {reason}." for reason in contents.unreadable)
        if contents.events_left_out:
            yield f"{counted(contents.events_left_out, 'event')} that the findings do not rest on."
        if contents.tensors_left_out:
            yield f"The elements of {counted(contents.tensors_left_out, 'tensor')}, for which there is no room."
        if contents.strings_left_out:
            yield f"{counted(contents.strings_left_out, 'string tensor')}, which cannot be anonymized."
        yield from contents.left_out

    def _values(self) -> Iterator[str]:
        contents, names = self._contents, list(dict.fromkeys(self._contents.tensors))
        if names:
            more = f" and {len(names) - _TENSORS_NAMED:,} more ops" if len(names) > _TENSORS_NAMED else ""
            count = counted(len(contents.tensors), "tensor")
            yield f"every element of {count}: {', '.join(names[:_TENSORS_NAMED])}{more}"
        if names and "batch.npz" in contents.saved and not contents.batches:
            yield "(they may have been computed from the batch)"
        if contents.has_extremes:
            yield "tensors' minimums and maximums"
        if contents.has_element:
            yield "the inputs of the first bad element"
        if contents.has_training:
            yield "the loss, and the magnitudes of each layer, across the steps"
        if contents.symptoms:
            batch = ", which for a spike may include a value of its batch" * ("spike" in contents.symptoms)
            yield f"the numbers that symptoms quote{batch}"

    def _listed(self, subject: str, flag: str, items: Sequence[str], none: str) -> AccountEntry:
        if not items:
            return AccountEntry(f"{subject}: {none}.")
        return AccountEntry(f"{subject}{self._flag(f', which {flag} leaves out')}:", list(items))

    def _flag(self, words: str) -> str:
        return words if self._names_flags else ""
