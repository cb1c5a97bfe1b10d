"""The index of a run's events, and how it is saved and resumed.

Graphs, frames and sources do not grow with a run's length, and are parsed again each time. Those of a remote run are
kept too, without the sources' text, so that nothing is fetched twice.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats import side_file
from ...formats.protos import DebugEvent, Message
from ...formats.trace_columns import Site
from ..discovery.file_sets import FileSet
from ..io import cache
from ..io.dump_files import Bookmark, DumpFile
from ..io.mapped_arrays import can_be_read
from .annotations import Annotations
from .columns import Array, Column
from .event_tables import ExecutionsBuilder, TracesBuilder
from .saved_columns import IndexSpoiled, SavedColumns
from .stacks import Stacks

_GROWING_KINDS = (side_file.KIND, "execution", "graph_execution_traces")
LEAST_CACHED_BYTES = 1 << 20  # Fewer are read again in a few milliseconds.
_MOST_UNSAVED_BYTES = 8 << 20
_LENGTH_BYTES = 8


class ContextRecord(NamedTuple):
    file: DumpFile
    offset: int
    size: int
    event: Message


class _Additions(msgspec.Struct):
    """What the numbers in the columns stand for, and what the side file holds beside its rows."""

    sites: list[Site]
    types: list[tuple[str, str, int]]
    stacks: list[bytes]
    annotations: list[bytes]
    context: list[tuple[str, int, int, bytes]]


class _State(msgspec.Struct):
    bookmarks: dict[str, Bookmark]
    execution_files: list[str]
    trace_files: list[str]
    unknown_version: int | None


class Index:
    def __init__(self, stacks: Stacks) -> None:
        self.annotations = Annotations()
        self.executions = ExecutionsBuilder(stacks, self.annotations)
        self.traces = TracesBuilder(self.annotations)
        self._stacks = stacks
        self._journal = Column("u1")  # Of `_Additions`, each after its length.
        self._journaled = (0, 0, 0)
        self._context: list[tuple[str, int, int, bytes]] = []
        tables = {f"annotated_{name}": table.columns for name, table in self.annotations.tables.items()}
        tables.update(executions=self.executions.columns, traces=self.traces.columns)
        self._columns = {f"{table}.{name}": column for table in tables for name, column in tables[table].items()}
        self._columns["journal"] = self._journal
        self._saved: SavedColumns | None = None
        self._saved_state = b""
        self._ids: dict[DumpFile, str] = {}
        self._has_tidied = False

    @property
    def last_bytes(self) -> list[Array]:
        return self._saved.last_bytes if self._saved else []

    def check(self) -> None:
        if self._saved is not None and self._saved.is_spoiled:
            raise IndexSpoiled

    def check_maps(self) -> None:
        """Cheap enough for every batch. It finds only the damage that would kill the process."""
        if not can_be_read(self.last_bytes):
            raise IndexSpoiled

    @property
    def is_due(self) -> bool:
        """Whether so much is in memory that it is time to save."""
        unsaved = (column.unsaved.nbytes for column in self._columns.values())
        return self._saved is not None and self._saved.is_possible and sum(unsaved) > _MOST_UNSAVED_BYTES

    def note(self, record: ContextRecord) -> None:
        """It may strip the event."""
        if self._saved is not None and self._saved.is_possible and _is_kept(record.file):
            if record.file.kind == "source_files":
                record.event.source_file.ClearField("lines")
            self._context.append((self._id_of(record.file), *record[1:3], record.event.SerializeToString()))

    def resume(
        self,
        first: FileSet,
        files: Sequence[DumpFile],
        look_again: Callable[[], object],
        add_context: Callable[[ContextRecord], object],
    ) -> bool:
        """Takes over from the cache, if it has an index of these files. Nothing may have been read yet."""
        by_id = {self._id_of(file): file for file in files if _is_kept(file)}

        def fits(encoded: bytes) -> bool:
            bookmarks = msgspec.msgpack.decode(encoded, type=_State).bookmarks
            if not bookmarks.keys() <= by_id.keys():
                return False
            if any(bookmark.fetched.size > by_id[name].size for name, bookmark in bookmarks.items()):
                look_again()  # Another process may have seen more of a growing run.
            return all(by_id[name].fits(bookmark) for name, bookmark in bookmarks.items())

        saved = self._attach(first, files)
        self._saved_state = (saved and saved.load(fits)) or b""
        if not self._saved_state:
            return False
        state = msgspec.msgpack.decode(self._saved_state, type=_State)
        for name, bookmark in state.bookmarks.items():
            by_id[name].resume(bookmark)
        self.executions.files += [by_id[name] for name in state.execution_files]
        self.traces.files += [by_id[name] for name in state.trace_files]
        self.annotations.unknown_version = state.unknown_version
        for name, offset, size, payload in self._read_journal():
            add_context(ContextRecord(by_id[name], offset, size, DebugEvent.FromString(payload)))
        self.annotations.publish()
        return True

    def save(self, first: FileSet, files: Sequence[DumpFile]) -> None:
        self.check()
        saved = self._attach(first, files)
        if saved is not None and saved.is_possible:
            state = _State(
                {self._id_of(file): file.bookmark() for file in files if _is_kept(file)},
                list(map(self._id_of, self.executions.files)),
                list(map(self._id_of, self.traces.files)),
                self.annotations.unknown_version,
            )
            encoded = msgspec.msgpack.encode(state)
            if encoded != self._saved_state:
                self._extend_journal()
                saved.save(encoded)
                self._saved_state = encoded
            if not self._has_tidied and not any(file.has_news for file in files):
                self._has_tidied = True
                saved.remove_lesser_copies()
        elif saved is not None or not first.may_cache:
            self.annotations.unsaved.clear()
        self.annotations.publish()

    def _attach(self, first: FileSet, files: Sequence[DumpFile]) -> SavedColumns | None:
        if self._saved is None and first.may_cache and is_worth_caching(files):
            self._saved = SavedColumns(cache.key_of("index", first.volume.real_path(first.prefix)), self._columns)
        return self._saved

    def _id_of(self, file: DumpFile) -> str:
        if file not in self._ids:
            self._ids[file] = ascii(file.volume.real_path(file.path))
        return self._ids[file]

    def _counts(self) -> tuple[int, int, int]:
        return len(self.traces.decoder.sites), len(self.executions.types), len(self._stacks)

    def _extend_journal(self) -> None:
        if self._counts() == self._journaled and not self.annotations.unsaved and not self._context:
            return
        sites, types, stacks = self._journaled
        additions = _Additions(
            self.traces.decoder.sites[sites:],
            self.executions.types[types:],
            self._stacks.encoded_since(stacks),
            self.annotations.unsaved,
            self._context,
        )
        encoded = msgspec.msgpack.encode(additions)
        self._journal.extend(np.frombuffer(len(encoded).to_bytes(_LENGTH_BYTES, "little") + encoded, "u1"))
        self._journaled, self.annotations.unsaved, self._context = self._counts(), [], []

    def _read_journal(self) -> Iterator[tuple[str, int, int, bytes]]:
        """Yields the context records."""
        journal, decoder = self._journal.view().data, msgspec.msgpack.Decoder(_Additions)
        while journal:
            end = _LENGTH_BYTES + int.from_bytes(journal[:_LENGTH_BYTES], "little")
            additions, journal = decoder.decode(journal[_LENGTH_BYTES:end]), journal[end:]
            for site in additions.sites:
                self.traces.decoder.site_number(site)
            for kind in additions.types:
                self.executions.type_number(*kind)
            for code_location in additions.stacks:
                self._stacks.number(code_location)
            self.annotations.restore(additions.annotations)
            yield from additions.context
        self._journaled = self._counts()


def is_worth_caching(files: Sequence[DumpFile]) -> bool:
    """A remote run always is, as each request takes long."""
    is_remote = any(file.volume.is_remote for file in files)
    return is_remote or sum(file.size for file in files if _is_kept(file)) >= LEAST_CACHED_BYTES


def _is_kept(file: DumpFile) -> bool:
    return file.volume.is_remote or file.kind in _GROWING_KINDS
