"""Finds the runs below some folders, and names them."""

from __future__ import annotations

import errno
import heapq
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..formats.file_set import DUMP_KINDS
from .files import DumpFile, printable

_FILE_NAME = re.compile(rf"(tfdbg_events\.(\d{{1,18}})\.(.*))\.(?:{'|'.join(DUMP_KINDS)})", re.ASCII)
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9.+-]+://")
_DRIVE = re.compile(r"[a-zA-Z]:\\" if os.name != "nt" else r"[a-zA-Z]:[\\/]")


class Root(NamedTuple):
    path: str
    name: str | None = None  # Prefixes the names of its runs.

    def folder(self) -> str:
        path = self.path.removeprefix("file://")
        if _URL.match(path):
            raise OSError(errno.ENOTSUP, "Only local folders can be read; copy the dump to this machine", self.path)
        return os.path.abspath(os.path.expanduser(path))


class FileSet(NamedTuple):
    """The files that one process wrote."""

    start_time: float
    prefix: str  # The path of its files without their suffix.
    host: str
    run_id: str | None  # None while its metadata cannot be read.
    folder_name: str


class RunLocation(NamedTuple):
    name: str
    file_sets: tuple[FileSet, ...]  # Earliest first.


@dataclass
class Found:
    runs: list[RunLocation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def parse_logdir_spec(spec: str) -> list[Root]:
    """Reads TensorBoard's `[name:]path,...`."""
    roots = []
    for item in filter(None, spec.split(",")):
        name, colon, path = item.partition(":")
        unnamed = not colon or item.startswith("/") or _URL.match(item) or _DRIVE.match(item)
        roots.append(Root(item) if unnamed else Root(path, name))
    return roots


def holds_a_dump(roots: Sequence[Root]) -> bool:
    return any(_FILE_NAME.fullmatch(name) for _, _, names in _walk(roots, []) for name in names)


class RunFinder:
    """Remembers the metadata that it has read, so that searching again only lists folders."""

    def __init__(self, roots: Sequence[Root]) -> None:
        self._roots = roots
        self._metadata: dict[str, tuple[float, float, str | None]] = {}

    def search(self) -> Found:
        found, by_target = Found(), dict[str, FileSet]()
        for folder, folder_name, names in _walk(self._roots, found.notes):
            matches = {match[1]: match for match in map(_FILE_NAME.fullmatch, sorted(names)) if match}
            for stem, match in matches.items():
                # Its files may be links to a set that is listed too. The real one then keeps its name.
                prefix, path = os.path.join(folder, stem), os.path.join(folder, match[0])
                target = os.path.splitext(os.path.realpath(path))[0] if os.path.islink(path) else None
                if target not in by_target:
                    start_time, run_id = self._read_metadata(prefix, float(match[2]))
                    file_set = FileSet(start_time, prefix, match[3], run_id, folder_name)
                    by_target[target or os.path.join(os.path.realpath(folder), stem)] = file_set
        taken: set[str] = set()
        for group in sorted(_group_into_runs(list(by_target.values()))):
            name = _free_name(group[0], taken)
            taken.add(name)
            found.runs.append(RunLocation(name, group))
        return found

    def _read_metadata(self, prefix: str, time_in_name: float) -> tuple[float, str | None]:
        file = DumpFile(f"{prefix}.metadata", "metadata")
        file.refresh()
        known = self._metadata.get(prefix)
        if known is None or known[0] != file.modified or known[2] is None:
            known = file.modified, time_in_name, None
            for batch in file.new_batches():
                (event,) = file.events_at(batch.record_offsets()[:1].tolist(), batch.record_sizes()[:1].tolist())
                if event is not None and event.HasField("debug_metadata") and math.isfinite(event.wall_time):
                    known = file.modified, event.wall_time, event.debug_metadata.tfdbg_run_id or None
                break
            self._metadata[prefix] = known
        return known[1:]


def _walk(roots: Sequence[Root], notes: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each folder once, with its name and its files' names. Links come last, so a run keeps its real name."""
    queue: list[tuple[int, int, tuple[str, ...], str]] = []
    for number, root in enumerate(roots):
        try:
            heapq.heappush(queue, (0, number, (), root.folder()))
        except OSError as error:
            notes.append(f"{root.path} cannot be searched: {error.strerror}.")
    visited = set()
    while queue:
        links, number, parts, folder = heapq.heappop(queue)
        try:
            real_path = os.path.realpath(folder)
            if real_path in visited:
                continue
            visited.add(real_path)
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            if not parts or not isinstance(error, FileNotFoundError):
                notes.append(f"{printable(folder)} cannot be searched: {error.strerror}.")
            continue
        names = []
        for entry in entries:
            if _is_folder(entry):
                heapq.heappush(queue, (links + entry.is_symlink(), number, (*parts, entry.name), entry.path))
            else:
                names.append(entry.name)
        root_name = roots[number].name
        yield folder, printable("/".join((root_name, *parts) if root_name else parts)) or ".", names


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _group_into_runs(file_sets: list[FileSet]) -> Iterator[tuple[FileSet, ...]]:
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


def _free_name(first: FileSet, taken: set[str]) -> str:
    """A folder's first run has the folder's name, so running again renames nothing."""
    name, number = first.folder_name, 1
    while name in taken:
        number += 1
        name = f"{first.folder_name} ({number})"
    return name
