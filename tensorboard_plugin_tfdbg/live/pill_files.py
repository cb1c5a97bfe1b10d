"""The health pills in `__debugger_data__`: TFRecord files of `DebugNumericSummary` events, as TensorBoard 2.3 wrote.

Ours lack `tfevents` in their names, or TensorBoard would load them all as a run.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
import struct
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from ..formats.file_set import framed
from ..formats.health import BAD
from ..formats.records import checked_payload
from ..formats.tensors import FLOAT64, dtype_code
from ..formats.tf1 import pills
from ..formats.tf1.graphs import SUMMARY
from ..formats.tf1.messages import CLASSES, Envelope
from ..formats.tf1.session_runs import Reading
from ..formats.tf1.stored_pills import StoredPill, stored_pill
from ..formats.tf1.values import TIME, TIME_TAG
from ..numerics_alert import NumericsAlertRegistry
from ..store.files import DumpFile
from ..store.volumes import Volume
from .alerts import alert_of

_PREFIX = "events.debugger"
_OURS = re.compile(rf"{re.escape(_PREFIX)}\.\d+\.\d+\.pills1")  # The digit is the format's version.
_FILE_BYTES, _FILES_KEPT = 32 << 20, 4
_PILLS_PER_NODE, _PILLS_PER_REPLY = 1000, 20_000
_STRING = dtype_code("string")


class PillWriter:
    def __init__(self, folder: str) -> None:
        self._folder, self._path = folder, ""
        self._size = _FILE_BYTES

    def write(self, step: int, readings: Sequence[Reading]) -> None:
        records, step_field = [], CLASSES["Event"](step=step).SerializeToString()
        for watch, device, wall_time, pill, _ in readings:
            if pill[pills.DTYPE] != _STRING:
                head, tail, vector = _layout(watch.node, watch.slot, device, len(pill))
                fields = TIME.pack(TIME_TAG, wall_time), step_field, head, vector.pack(*pill), tail
                records.append(framed(b"".join(fields)))
        if not records:
            return
        if self._size >= _FILE_BYTES or not os.path.exists(self._path):
            self._begin_file()
        with open(self._path, "ab") as file:
            self._size += file.write(b"".join(records))

    def _begin_file(self) -> None:
        os.makedirs(self._folder, exist_ok=True)
        kept, latest_first = 0, sorted(filter(_OURS.fullmatch, os.listdir(self._folder)), key=_order, reverse=True)
        for name in latest_first:
            with contextlib.suppress(FileNotFoundError):
                kept += os.path.getsize(path := os.path.join(self._folder, name))
                if kept > (_FILES_KEPT - 0.5) * _FILE_BYTES:
                    os.remove(path)
        for number in itertools.count(_order(latest_first[0])[1] + 1 if latest_first else 0):
            self._path, self._size = os.path.join(self._folder, f"{_PREFIX}.{int(time.time())}.{number}.pills1"), 0
            with contextlib.suppress(FileExistsError), open(self._path, "xb"):
                return


@functools.lru_cache(maxsize=1 << 16)
def _layout(node: str, slot: int, device: str, length: int) -> tuple[bytes, bytes, struct.Struct]:
    """The bytes of an event before and after its pill."""
    marker = b"\xff" * 8 * length  # No name holds it, since it is not UTF-8.
    tensor = {"dtype": FLOAT64, "tensor_shape": {"dim": [{"size": length}]}, "tensor_content": marker}
    plugin_data = {"plugin_name": "debugger", "content": msgspec.json.encode(Envelope(device, slot))}
    value = {"tag": node, "node_name": f"{node}:{slot}:{SUMMARY}", "tensor": tensor}
    event = CLASSES["Event"](summary={"value": [{**value, "metadata": {"plugin_data": plugin_data}}]})
    head, _, tail = event.SerializeToString().partition(marker)
    return head, tail, struct.Struct(f"<{length}d")


def _order(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", name, re.ASCII)]


class _Place(NamedTuple):
    file: DumpFile
    offset: int
    size: int


class _FileIndex:
    def __init__(self, file: DumpFile) -> None:
        self.file = file
        self.rows: dict[str, array[int]] = defaultdict(lambda: array("q"))  # Step, offset, size and whether it is bad.


class PillIndex:
    """Knows where each node's pills lie, in 32 bytes a pill. Any thread may use it."""

    def __init__(self, volume: Volume, folder: str, capacity: int) -> None:
        self._volume, self._folder = volume, folder
        self._files: dict[str, _FileIndex] = {}
        self._lock = threading.Lock()
        self.registry = NumericsAlertRegistry(capacity)  # For a folder with no backup, as TensorBoard 2.3 left them.

    def refresh(self) -> bool:
        """False if there are no files."""
        with self._lock:
            try:
                names = [entry.name for entry in self._volume.entries(self._folder) if entry.name.startswith(_PREFIX)]
            except OSError:
                names = []
            self._files = {name: self._updated(name) for name in sorted(names, key=_order)}
            return bool(names)

    def pills_of(self, nodes: Sequence[str], step: int | None) -> dict[str, list[StoredPill]]:
        """With no step they are spread evenly, and include the last and the first bad one."""
        with self._lock:
            known = [node for node in dict.fromkeys(nodes) if any(node in index.rows for index in self._files.values())]
            most = max(2, min(_PILLS_PER_NODE, _PILLS_PER_REPLY // max(len(known), 1)))
            places = {node: self._places(node, step, most) for node in known}
        return {node: list(self._read(chosen)) for node, chosen in places.items() if chosen}

    def _updated(self, name: str) -> _FileIndex:
        index = self._files.get(name)
        if index is None or not index.file.refresh():
            index = _FileIndex(DumpFile(self._volume.join(self._folder, name), "health pill", volume=self._volume))
            index.file.refresh()
        for batch in index.file.new_batches():
            places = zip(batch.record_offsets().tolist(), batch.record_sizes().tolist(), strict=True)
            for stored, (offset, size) in zip(map(stored_pill, batch.payloads()), places, strict=True):
                if stored is not None:
                    is_bad = bool(pills.flags_of_pill(stored.pill) & BAD)
                    index.rows[stored.node].extend((stored.step, offset, size, is_bad))
                    tensor = f"{stored.node}:{stored.slot}"
                    if is_bad and (alert := alert_of(stored.device, tensor, stored.time, stored.pill)):
                        self.registry.register(alert)
        return index

    def _places(self, node: str, step: int | None, most: int) -> list[_Place]:
        indexes = [index for index in self._files.values() if node in index.rows]
        tables = [np.array(index.rows[node]).reshape(-1, 4) for index in indexes]
        files = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        steps, offsets, sizes, is_bad = np.concatenate(tables).T
        chosen = np.arange(len(steps)) if step is None else np.flatnonzero(steps == step)
        if len(chosen) > most:
            first_bad = chosen[is_bad[chosen] > 0][:1]
            chosen = np.union1d(chosen[np.linspace(len(chosen) - 1, 0, most - 1).astype(int)], first_bad)
        return [_Place(indexes[files[row]].file, int(offsets[row]), int(sizes[row])) for row in chosen]

    def _read(self, places: list[_Place]) -> Iterator[StoredPill]:
        for file, offset, size in places:
            with contextlib.suppress(OSError):  # The oldest files are deleted as new ones begin.
                payload = checked_payload(self._volume.read(file.path, offset, size))
                if payload and (stored := stored_pill(payload)):
                    yield stored
