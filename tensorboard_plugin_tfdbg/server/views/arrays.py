"""The values that a run kept: whole tensors in its dump, and the guard's files beside it."""

from __future__ import annotations

import functools
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from ...diagnosis.navigator import Navigator, Value
from ...diagnosis.results import Diagnosis
from ...formats.messages import Message, Mode
from ...formats.tensors import dtype_name, shape_of, stored_elements
from ...store.archives import VolumeFile
from ...store.columns import Array
from ...store.file_sets import FileSet
from ...store.refs import ExecutionRef, Ref, TraceRef
from ..query import Refusal, quoted
from .replies import KeptTensor

MAX_BYTES = 512 << 20
_MAX_LISTED = 500
_MAX_RANK = 32  # NumPy's own limit.
# Only these are opened, whatever else the dump names.
_GUARD_FILE = re.compile(r"step-\d{1,18}(?:-\d{1,9})?/(values|batch|weights)\.npz", re.ASCII)
_GUARD_GROUPS = {"values": "At the origin", "batch": "The failing batch", "weights": "The last good weights"}
_UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Tensor(NamedTuple):
    elements: Array
    dtype: str  # As TensorFlow had it: bfloat16 is held as float32.


class Arrays:
    """A tensor is named `t34.0` or `e12.1`, by event and slot, or `step-3/batch.npz:x`, by file and member."""

    def __init__(self, navigator: Navigator, diagnosis: Diagnosis, file_set: FileSet) -> None:
        self._navigator, self._diagnosis, self._file_set = navigator, diagnosis, file_set
        self._files = [name for name in diagnosis.files if _GUARD_FILE.fullmatch(name)]
        self.load = functools.lru_cache(maxsize=1)(self._load)

    def kept_for(self, ref: Ref) -> list[KeptTensor]:
        navigator = self._navigator
        outputs = self._entries(ref) if isinstance(ref, ExecutionRef) else [0]
        values = [(Value(ref, slot), f"output {slot}" if len(outputs) > 1 else "output") for slot in outputs]
        for position, value in enumerate(navigator.inputs(ref, _MAX_LISTED)):
            values += [(value, f"input {position}, from {navigator.op_type(value.ref)}")] if value else []
        own = [
            KeptTensor(id=f"{value.ref}.{value.slot}", label=label, group="This op", own=True)
            for value, label in values[:_MAX_LISTED]
            if self._is_whole(value.ref)
        ]
        origin = self._diagnosis.findings[0] if self._diagnosis.findings else None
        born = (step.ref for step in origin.path if "origin" in (step.remark or "")) if origin else ()
        at_origin = origin is not None and str(ref) in (origin.ref, *born)
        saved = [
            KeptTensor(id=name, label=label, group=_GUARD_GROUPS[kind], own=at_origin and kind == first_kind)
            for first_kind in ["batch" if origin and origin.phase == "input" else "values"]
            for name, label, kind in self._saved
        ]
        return own + saved

    def _entries(self, ref: ExecutionRef) -> list[int]:
        if not self._is_whole(ref):
            return []
        (healths,) = self._navigator.recording.entry_healths([ref.index])
        kept = {slot: health for slot, health in enumerate(healths) if health}
        return sorted(kept, key=lambda slot: kept[slot].finite is not False)

    def _is_whole(self, ref: Ref) -> bool:
        recording = self._navigator.recording
        if isinstance(ref, TraceRef):  # In a pack or a received run, a tensor may be whole in some steps only.
            (event,) = recording.traces.read([ref.index])
            return event is not None and event.graph_execution_trace.tensor_debug_mode == Mode.FULL_TENSOR
        return isinstance(ref, ExecutionRef) and recording.executions.type_of(ref.index).mode == Mode.FULL_TENSOR

    @functools.cached_property
    def _saved(self) -> list[tuple[str, str, str]]:
        """A file that is gone has nothing to list."""
        return [entry for kind in _GUARD_GROUPS for file in self._files for entry in self._members(file, kind)]

    def _members(self, file: str, kind: str) -> Iterator[tuple[str, str, str]]:
        try:
            names = zipfile.ZipFile(self._open(file)).namelist() if file.endswith(f"/{kind}.npz") else []
        except _UNREADABLE:
            return
        names = [name.removesuffix(".npy") for name in names[:_MAX_LISTED]]
        if kind == "values":
            names.sort(key=lambda name: (name != "gradient", name.startswith("input")))
        yield from ((f"{file}:{name}", name.replace("_", " ") if kind == "values" else name, kind) for name in names)

    def _open(self, file: str) -> IO[bytes]:
        volume, path = self._file_set.volume, self._file_set.prefix.rpartition("tfdbg_events.")[0]
        for part in file.split("/"):
            path = volume.join(path, part)
        return io.BufferedReader(VolumeFile(volume, path, volume.status(path).size), 1 << 16)

    def _load(self, name: str) -> Tensor:
        file, _, member = name.partition(":")
        if file in self._files:
            try:
                return _from_archive(self._open(file), f"{member}.npy")
            except KeyError:
                pass
            except _UNREADABLE as error:
                raise Refusal(f"{file} cannot be read: {getattr(error, 'strerror', None) or error}", 404) from None
        if (message := self._message(name)) is None:
            raise Refusal(f"The tensor parameter names no values that were kept: {quoted(name)}.", 404)
        return _from_message(message)

    def _message(self, name: str) -> Message | None:
        match, recording = re.fullmatch(r"([et])(\d{1,18})\.(\d{1,9})", name, re.ASCII), self._navigator.recording
        ref = match and (TraceRef if match[1] == "t" else ExecutionRef)(int(match[2]))
        if not match or not ref or not self._navigator.exists(ref) or not self._is_whole(ref):
            return None
        (event,) = (recording.traces if isinstance(ref, TraceRef) else recording.executions).read([ref.index])
        if event is None or isinstance(ref, TraceRef):
            return event and event.graph_execution_trace.tensor_proto
        return next(iter(event.execution.tensor_protos[int(match[3]) :]), None)


def _check_size(shape: tuple[int, ...], item_bytes: int) -> None:
    size = math.prod(max(dim, 1) for dim in shape) * max(item_bytes, 1)
    if size > MAX_BYTES or len(shape) > _MAX_RANK:
        raise Refusal(f"This tensor, of shape {list(shape)}, is past the limit of {MAX_BYTES >> 20} MiB for viewing.")


def _from_message(message: Message) -> Tensor:
    elements, shape = stored_elements(message), shape_of(message)
    if elements is None:
        raise Refusal("The values of this tensor were not kept, or are of a dtype that cannot be shown.", 404)
    _check_size(shape, elements.itemsize)
    if missing := math.prod(shape) - len(elements):
        last = elements[-1:] if len(elements) else np.array([b"" if elements.dtype.kind == "O" else 0], elements.dtype)
        elements = np.concatenate([elements, last.repeat(missing)])
    return Tensor(elements.reshape(shape), dtype_name(message.dtype) or str(elements.dtype))


def _from_archive(file: IO[bytes], member: str) -> Tensor:
    with zipfile.ZipFile(file) as archive, archive.open(member) as stream:
        formats = np.lib.format
        read_header = (
            formats.read_array_header_1_0 if formats.read_magic(stream) == (1, 0) else formats.read_array_header_2_0
        )
        shape, _, dtype = read_header(stream)
        _check_size(shape, dtype.itemsize)
        stream.seek(0)
        elements = formats.read_array(stream, allow_pickle=False)
    if elements.dtype.kind not in "biufcSU":
        raise ValueError(f"its dtype, {elements.dtype}, is no tensor's")
    return Tensor(elements, "string" if elements.dtype.kind in "SU" else elements.dtype.name)
