"""Opens the logdir that a command was given, and diagnoses its runs one at a time."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .terminal import CommandError, complain, progress_bar

if TYPE_CHECKING:
    from ..diagnosis.navigator import Navigator
    from ..diagnosis.results import Diagnosis
    from ..logdir import Run
    from ..sharing.anonymity import Anonymizer
    from ..sharing.privacy import Privacy
    from ..store.runs import RunLocation


class Reading(NamedTuple):
    location: RunLocation
    diagnosis: Diagnosis
    navigator: Navigator | None  # None if reading it raised an error.
    is_unreadable: bool
    privacy: Privacy


class Omissions(NamedTuple):
    no_source: bool = False
    no_values: bool = False
    anonymize: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logdir", metavar="LOGDIR", help="a folder or URL with tfdbg_events.* files in it or below it, or a pack"
    )
    group = parser.add_argument_group("what to leave out")
    group.add_argument("--no-source", action="store_true", help="leave out all source text")
    group.add_argument("--no-values", action="store_true", help="leave out tensors' elements, minimums and maximums")
    group.add_argument("--anonymize", action="store_true", help="replace host names and home folders")


def omissions_in(options: argparse.Namespace) -> Omissions:
    return Omissions(options.no_source, options.no_values, options.anonymize)


def find_runs(path: str) -> list[Run]:
    from ..logdir import open_logdir

    if not path:
        raise CommandError("LOGDIR is empty. Use . for the current folder.")
    try:
        logdir = open_logdir(path)
    except NotADirectoryError:
        raise CommandError(f"{path} is not a folder or a .zip file. Give the folder that holds the dump.") from None
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    for note in logdir.notes if logdir else logdir.notes[:-1]:
        complain(note)
    if not logdir:
        advice = (
            f"There are no tfdbg_events.* files in or below {path}. Record some with: tfdbg run --logdir DIR train.py"
        )
        raise CommandError(logdir.notes[-1] if logdir.notes else advice)
    return list(logdir.values())


def read_runs(runs: list[Run], omissions: Omissions) -> Iterator[Reading]:
    """Empties `runs`, so that each run's index is freed as the next is read."""
    hosts = [file_set.host for run in runs for file_set in run._location.file_sets]
    while runs:
        yield _read(runs.pop(0), omissions, hosts)


def _read(run: Run, omissions: Omissions, hosts: Sequence[str]) -> Reading:
    from ..diagnosis.results import Diagnosis
    from ..sharing.privacy import Privacy

    try:
        with progress_bar(run.name) as progress:
            diagnosis = run.diagnose(progress=progress)
        navigator = run._diagnoser.navigator
    except Exception as error:  # One bad run must not hide the others.
        note = f"This run could not be read: {error!r}."
        diagnosis, navigator = Diagnosis(name=run.name, verdict="unknown", notes=(note,), findings=()), None
    anonymizer = _anonymizer(hosts, navigator) if omissions.anonymize else None
    privacy = Privacy(not omissions.no_source, not omissions.no_values, anonymizer)
    return Reading(run._location, diagnosis, navigator, navigator is None or run._is_unreadable, privacy)


def _anonymizer(hosts: Sequence[str], navigator: Navigator | None) -> Anonymizer:
    from ..sharing.anonymity import Anonymizer

    if navigator is None:
        return Anonymizer(hosts, ())
    recording, sources = navigator.recording, navigator.recording.sources.files
    op_types = {op.type for op in recording.graphs.ops} | {kind.op_type for kind in recording.executions.types}
    return Anonymizer([*hosts, *(source.host for source in sources)], (source.path for source in sources), op_types)
