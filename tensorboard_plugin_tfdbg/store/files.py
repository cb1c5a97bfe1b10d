"""One file of a dump: new records as it grows, and single records again on demand."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..formats.messages import Message, parse_event
from ..formats.records import MAX_RECORD_BYTES, Batch, RecordReader, checked_payload
from .volumes import LOCAL, Status, Volume

_FINGERPRINT_BYTES = 32  # Enough to take in the first record's time, or the last one's checksum.
_MAX_SPAN_BYTES = 1 << 20


class DumpFile:
    def __init__(self, path: str, kind: str, expected: bool = True, volume: Volume = LOCAL) -> None:
        self.volume = volume
        self.path = path
        self.name = printable(os.path.basename(path))
        self.kind = kind  # The file name's suffix.
        self.expected = expected
        self.status: Status | None = None
        self.size = 0
        self.modified = 0.0
        self.missing = False
        self.error: str | None = None
        self.unreadable_records = 0  # They have the right checksum and the wrong content.
        self._reader = RecordReader(self._read)
        self._size_read = 0
        self._fingerprint = (0, b"")

    @property
    def bytes_done(self) -> int:
        return min(self.size, max(self._size_read, self._reader.offset))

    @property
    def has_news(self) -> bool:
        return self.size > self._size_read

    @property
    def ends_mid_record(self) -> bool:
        return not self.has_news and self._reader.offset < self.size

    def refresh(self) -> bool:
        """Looks at the file's size. False if what was read before is no longer there."""
        before = self.status
        self.missing, self.error = False, None
        try:
            self.status = self.volume.status(self.path)
            self.size, self.modified = self.status.size, self.status.modified
            offset, expected = self._fingerprint
            return before == self.status or self._fingerprint_at(offset) == expected
        except OSError as error:
            self.missing, self.error = isinstance(error, FileNotFoundError), error.strerror
            self.status, self.size = None, self._size_read
            return not (self.missing and self._size_read)

    def new_batches(self) -> Iterator[Batch]:
        if not self.has_news:
            return
        try:
            for batch in self._reader.batches(self.size):
                self._fingerprint = self._reader.offset, self._fingerprint_at(self._reader.offset)
                yield batch
            self._size_read = self.size
        except OSError as error:
            self.error = error.strerror
            self.size = self._size_read

    def events_at(self, offsets: Sequence[int], sizes: Sequence[int]) -> Iterator[Message | None]:
        """Reads records again, neighbours in one go. None for one that has since changed or gone."""
        span, span_offset = b"", 0
        span_end = max((offset + size for offset, size in zip(offsets, sizes, strict=True)), default=0)
        for offset, size in zip(offsets, sizes, strict=True):
            if not span_offset <= offset <= span_offset + len(span) - size:
                try:
                    span, span_offset = self._read(offset, max(size, min(span_end - offset, _MAX_SPAN_BYTES))), offset
                except OSError:
                    span = b""
            payload = checked_payload(span[offset - span_offset : offset - span_offset + size])
            yield None if payload is None else parse_event(payload)

    def losses(self) -> list[str]:
        """What could not be read, as sentences."""
        name, reader, found = self.name, self._reader, []
        if self.error and not self.missing:
            found.append(f"{name} cannot be read: {self.error}.")
        if reader.gaps:
            places = "1 place" if reader.gaps == 1 else f"{reader.gaps:,} places"
            found.append(f"{name} is damaged in {places}; {reader.skipped_bytes:,} bytes were skipped.")
        if reader.oversized:
            found.append(
                f"{name} has {reader.oversized:,} record(s) longer than the limit of {MAX_RECORD_BYTES >> 30} GiB, "
                "which were skipped."
            )
        if self.unreadable_records:
            found.append(f"{name} has {self.unreadable_records:,} record(s) that are not {self.kind} events.")
        return found

    def _read(self, offset: int, count: int) -> bytes:
        return self.volume.read(self.path, offset, count) if count else b""

    def _fingerprint_at(self, offset: int) -> bytes:
        count = min(offset, _FINGERPRINT_BYTES)
        return self._read(0, count) + self._read(offset - count, count)


def printable(path: str) -> str:
    """File names need not be valid UTF-8, but JSON must."""
    return os.fsencode(path).decode(errors="backslashreplace")
