"""Finds the runs below some folders."""

from __future__ import annotations

import errno
import heapq
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .file_sets import DumpRecognizer, FileSet, Folder, linked_prefix
from .files import printable
from .recognizers import all_recognizers
from .runs import RunLocation, runs_of
from .volumes import LOCAL, Volume

__all__ = ["FileSet", "Found", "Root", "RunFinder", "RunLocation", "holds_a_dump", "parse_logdir_spec"]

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

    def locate(self) -> tuple[Volume, str]:
        return LOCAL, self.folder()

    def open(self) -> Folder:
        """A file that holds runs, such as a pack, stands for a folder with nothing else in it."""
        volume, path = self.locate()
        try:
            return _list(volume, path, self.name or ".")
        except NotADirectoryError:
            parent, name = os.path.split(path)
            folder = Folder(volume, parent, self.name or ".", [name], [], stands_for_file=True)
            if DumpRecognizer().recognizes(folder) or not any(kind.recognizes(folder) for kind in all_recognizers()):
                raise
            volume.status(path)
            return folder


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
    recognizers = all_recognizers()
    return any(recognizer.recognizes(folder) for folder in _walk(roots, []) for recognizer in recognizers)


class RunFinder:
    def __init__(self, roots: Sequence[Root]) -> None:
        self._roots = roots
        self._recognizers = all_recognizers()

    def search(self) -> Found:
        notes: list[str] = []
        by_target: dict[str, FileSet] = {}
        for folder in _walk(self._roots, notes):
            for file_set in self._file_sets(folder, notes):
                # Its files may be links to a set that is listed too. The real one then keeps its name.
                if target := linked_prefix(folder, file_set):
                    by_target.setdefault(target, file_set)
                else:
                    by_target[file_set.volume.real_path(file_set.prefix)] = file_set
        return Found(runs_of(by_target.values()), notes)

    def _file_sets(self, folder: Folder, notes: list[str]) -> list[FileSet]:
        found: list[FileSet] = []
        for recognizer in self._recognizers:
            try:
                found += recognizer.file_sets(folder, notes) if recognizer.recognizes(folder) else ()
            except OSError as error:
                notes.append(_failure(folder.path, error))
        return found


def _walk(roots: Sequence[Root], notes: list[str]) -> Iterator[Folder]:
    """Each folder once. Links come last, so a run keeps its real name."""
    queue: list[tuple[int, int, tuple[str, ...], Folder | None]] = [(0, i, (), None) for i in range(len(roots))]
    visited = set()
    while queue:
        links, number, parts, parent = heapq.heappop(queue)
        root = roots[number]
        path = parent.path_of(parts[-1]) if parent else root.path
        try:
            volume, path = (parent.volume, path) if parent else root.locate()
            real_path = volume.real_path(path)
            if real_path in visited:
                continue
            visited.add(real_path)
            name = "/".join((root.name, *parts) if root.name else parts)
            folder = _list(volume, path, name) if parent else root.open()
        except OSError as error:
            if not parent or not isinstance(error, FileNotFoundError):
                notes.append(_failure(path, error))
            continue
        yield folder
        for name in folder.subfolders:
            heapq.heappush(queue, (links + (name in folder.links), number, (*parts, name), folder))


def _list(volume: Volume, path: str, name: str) -> Folder:
    entries = volume.entries(path)
    files = [entry.name for entry in entries if not entry.is_folder]
    subfolders = [entry.name for entry in entries if entry.is_folder]
    links = frozenset(entry.name for entry in entries if entry.is_link)
    return Folder(volume, path, printable(name), files, subfolders, links)


def _failure(path: str, error: OSError) -> str:
    return f"{printable(path)} cannot be searched: {error.strerror}."
