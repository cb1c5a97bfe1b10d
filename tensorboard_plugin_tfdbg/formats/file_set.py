"""Appends records to the files of one new tfdbg2 file set."""

from __future__ import annotations

import abc
import functools
import itertools
import os
import struct

from . import annotations as side_file
from .checksums import masked_crc

DUMP_KINDS = ("metadata", "source_files", "stack_frames", "graphs", "execution", "graph_execution_traces")
# What is referred to comes first, so that a reader never meets an event before its context.
KINDS = (*DUMP_KINDS[:4], side_file.KIND, "graph_execution_traces", "execution")
_LENGTH, _CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")


def framed(payload: bytes) -> bytes:
    return b"".join((_header(len(payload)), payload, _CHECKSUM.pack(masked_crc(payload))))


@functools.lru_cache(maxsize=1024)
def _header(length: int) -> bytes:
    packed = _LENGTH.pack(length)
    return packed + _CHECKSUM.pack(masked_crc(packed))


class RecordSink(abc.ABC):
    """Takes the records of one file set, and holds them until a flush."""

    def __init__(self) -> None:
        self.sizes = dict.fromkeys(KINDS, 0)  # With what is pending.
        self._pending: dict[str, list[bytes]] = {kind: [] for kind in KINDS}

    def append(self, kind: str, payload: bytes) -> int:
        """Returns the record's offset."""
        record, offset = framed(payload), self.sizes[kind]
        self._pending[kind].append(record)
        self.sizes[kind] += len(record)
        return offset

    def flush(self) -> None:
        for kind, records in self._pending.items():
            if records:
                self._write(kind, b"".join(records))
                records.clear()

    @abc.abstractmethod
    def _write(self, kind: str, records: bytes) -> None: ...


class FileSetWriter(RecordSink):
    """It holds no file open, so a forked process inherits nothing that could be written twice."""

    def __init__(self, folder: str, host: str, start_time: float) -> None:
        super().__init__()
        os.makedirs(folder, exist_ok=True)
        for second in itertools.count(int(start_time)):  # Whoever creates the first file owns the name.
            self.prefix = os.path.join(folder, f"tfdbg_events.{second:010}.{host}")
            try:
                open(f"{self.prefix}.metadata", "xb").close()
                break
            except FileExistsError:
                continue
        for kind in KINDS[1:]:
            open(f"{self.prefix}.{kind}", "wb").close()

    def _write(self, kind: str, records: bytes) -> None:
        """Hands them to the operating system, where they outlive this process."""
        with open(f"{self.prefix}.{kind}", "r+b") as file:  # A file that was deleted is not begun again.
            file.seek(0, os.SEEK_END)
            file.write(records)

    def truncate(self, kind: str, size: int) -> None:
        self.flush()
        os.truncate(f"{self.prefix}.{kind}", size)
        self.sizes[kind] = size

    def delete(self) -> None:
        for kind in reversed(KINDS):
            os.remove(f"{self.prefix}.{kind}")

    def replace_first(self, kind: str, payload: bytes) -> None:
        """With one of the same length."""
        with open(f"{self.prefix}.{kind}", "r+b") as file:
            file.write(framed(payload))
