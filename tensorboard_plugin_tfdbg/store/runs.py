"""Groups file sets into runs, and names those."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from .file_sets import FileSet


class RunLocation(NamedTuple):
    name: str
    file_sets: tuple[FileSet, ...]  # Earliest first.


def runs_of(file_sets: Iterable[FileSet]) -> list[RunLocation]:
    """The oldest first."""
    runs: dict[str, RunLocation] = {}
    for group in sorted(_group_into_runs(file_sets)):
        name = _free_name(group[0], runs)
        runs[name] = RunLocation(name, group)
    return list(runs.values())


def _group_into_runs(file_sets: Iterable[FileSet]) -> Iterator[tuple[FileSet, ...]]:
    by_run_id: dict[str, list[FileSet]] = defaultdict(list)
    for file_set in sorted(file_sets):
        by_run_id[file_set.run_id or file_set.prefix].append(file_set)
    for sets in by_run_id.values():
        by_folder: dict[str, list[FileSet]] = defaultdict(list)
        for file_set in sets:
            by_folder[os.path.dirname(file_set.prefix)].append(file_set)
        # Folders that began at the very same moment are copies, and each is a run of its own.
        copied = len({in_folder[0].start_time for in_folder in by_folder.values()}) < len(by_folder)
        yield from map(tuple, by_folder.values() if copied else [sets])


def _free_name(first: FileSet, taken: Container[str]) -> str:
    """A folder's first run has the folder's name, so running again renames nothing."""
    name, number = first.folder_name, 1
    while name in taken:
        number += 1
        name = f"{first.folder_name} ({number})"
    return name
