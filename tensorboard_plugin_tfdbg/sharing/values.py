"""Chooses the tensors whose elements go into a pack."""

from __future__ import annotations

import io
import os
import re
import zipfile

import numpy as np

from ..diagnosis.navigator import Navigator
from ..formats.messages import Message
from ..formats.tensors import dtype_name
from ..store.archives import Archive
from ..store.file_sets import FileSet
from ..store.refs import ExecutionRef, TraceRef
from .privacy import Privacy
from .runs import Contents
from .selection import Event, Selection

MAX_VALUE_BYTES = 1 << 20
_GUARD_VALUES = re.compile(r"step-[\w-]+/values\.npz", re.ASCII)


class Values:
    def __init__(self, navigator: Navigator, privacy: Privacy, contents: Contents, room: int) -> None:
        self._navigator, self._privacy, self._contents, self._room = navigator, privacy, contents, room
        self._wanted: set[Event] = set()

    def choose(self, selection: Selection) -> None:
        """All, if they fit. Otherwise those of the findings, as far as they do."""
        recording = self._navigator.recording
        if not self._privacy.values:
            return
        size = recording.executions.size[selection.executions].sum() + recording.traces.size[selection.traces].sum()
        if size <= self._room:
            self._wanted.update(map(ExecutionRef, selection.executions.tolist()))
            self._wanted.update(map(TraceRef, selection.traces.tolist()))
            return
        for event in selection.evidence:
            events = recording.traces if isinstance(event, TraceRef) else recording.executions
            if self._take(int(events.size[event.index])):
                self._wanted.add(event)

    def keeps(self, event: Event, tensors: list[Message]) -> bool:
        """Strings may be file names, and cannot be anonymized in place."""
        if event not in self._wanted:
            self._contents.tensors_left_out += len(tensors) * self._privacy.values
            return False
        if self._privacy.anonymizer and any(dtype_name(tensor.dtype) == "string" for tensor in tensors):
            return False
        name = self._navigator.op_name(event) or self._navigator.op_type(event) or "?"
        self._contents.tensors += [self._privacy.text(name) for tensor in tensors if tensor.dtype]
        return True

    def of_guard(self, file_set: FileSet) -> dict[str, bytes]:
        """Each origin's inputs and results, by the name of their file. The batch and the weights stay at home."""
        replays = self._navigator.recording.annotations.guard.replays
        names = (name for replay in replays for name in replay.files if _GUARD_VALUES.fullmatch(name))
        files = {name: self._guard_file(file_set, name) for name in names if self._privacy.values}
        return {name: data for name, data in files.items() if data}

    def _guard_file(self, file_set: FileSet, name: str) -> bytes | None:
        path = file_set.volume.join(os.path.dirname(file_set.prefix), name)
        try:
            arrays = self._arrays_that_fit(Archive(file_set.volume, path, file_set.volume.status(path)))
        except (OSError, ValueError, MemoryError):
            return None
        self._contents.tensors += [f"{key.removesuffix('.npy')} of the origin" for key in arrays]
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as npz:
            for key, data in arrays.items():
                npz.writestr(self._privacy.text(key), data)
        return output.getvalue() if arrays else None

    def _arrays_that_fit(self, archive: Archive) -> dict[str, bytes]:
        archive.check()
        arrays = {}
        for key in archive.names:
            path = archive.join(archive.path, key)
            size = archive.status(path).size
            if not self._take(size):
                self._contents.tensors_left_out += 1
                continue
            data = archive.read(path, 0, size)
            if np.lib.format.read_array(io.BytesIO(data)).dtype.kind not in "SU" or not self._privacy.anonymizer:
                arrays[key] = data
        return arrays

    def _take(self, size: int) -> bool:
        fits = size <= self._room
        self._room -= size * fits
        return fits
