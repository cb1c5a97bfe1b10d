"""Writes the values of one program as traces, with what tfdbg2 has no field for in the side file."""

from __future__ import annotations

import math
import struct
import uuid
import weakref
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from .. import annotations as side_file
from ..annotations import NO_ITERATION, TENSOR_ROW, Annotation, Form, Note
from ..file_set import RecordSink
from ..messages import DebugEvent, Mode, Tensor
from ..tensors import FLOAT64, dtype_name
from . import pills
from .context import ContextWriter, WrittenGraph
from .graphs import RunGraph, Watch
from .session_runs import Reading, SessionRun
from .values import TIME, TIME_TAG, RawTensor

_TRACES = "graph_execution_traces"
_TICK_SECONDS = 1e-6  # A few times the resolution of a float64 time.
_SUMMARY = struct.Struct("<11d")
_NO_DEVICE = -1
_Layout = tuple[bytes, int, bytes]  # The bytes before a trace's summary, its tensor's id, and the bytes after.


class RunWriter:
    def __init__(self, files: RecordSink, start_time: float, run_id: str | None = None) -> None:
        self._files = files
        self._context = ContextWriter(files)
        self._layouts: weakref.WeakKeyDictionary[RunGraph, dict[tuple[Watch, str], _Layout]]
        self._layouts = weakref.WeakKeyDictionary()
        self._open: SessionRun | None = None  # That of the last trace, until its end has been written.
        self._notes: set[Note] = set()
        self._resting = False
        self.time = 0.0  # Of the last trace, in seconds.
        self.traces = 0
        metadata = {"file_version": "debug.Event:1", "tfdbg_run_id": run_id or uuid.uuid4().hex[:8]}
        event = DebugEvent(wall_time=start_time, debug_metadata={**metadata, "has_annotations": True})
        files.append("metadata", event.SerializeToString())
        self.annotate(side_file.Header(recorder="dump"))

    @property
    def size(self) -> int:
        """In bytes, without source files."""
        return sum(self._files.sizes.values()) - self._files.sizes["source_files"]

    def graph_of(self, run: SessionRun, time: float = 0.0) -> WrittenGraph:
        return self._context.written(run.graph, run.tracebacks, max(time, self.time + _TICK_SECONDS))

    def write(self, run: SessionRun, readings: Sequence[Reading], tensors: Sequence[RawTensor | None]) -> None:
        """Each reading becomes a trace, with its whole tensor if `tensors` has that."""
        if self._open is not run:  # Runs that overlap are written in turns, and each turn is read as a call.
            self.end()
        graph, layouts = self.graph_of(run, readings[0].time / 1e6), self._layouts.setdefault(run.graph, {})
        self._open, forms, rows = run, dict[tuple[float, ...], int](), []
        for (watch, device, time, pill, flags), tensor in zip(readings, tensors, strict=True):
            self.time = max(time / 1e6, self.time + _TICK_SECONDS)
            if tensor is not None:
                payload = _trace(graph, watch, device, Mode.FULL_TENSOR, tensor.message().SerializeToString())
            else:
                layout = layouts.get((watch, device)) or layouts.setdefault(
                    (watch, device), _layout(graph, watch, device)
                )
                payload = layout[0] + _summary(layout[1], pill) + layout[2]
            offset = self._files.append(_TRACES, TIME.pack(TIME_TAG, self.time) + payload)
            form = forms.setdefault((pill[pills.SIZE], *pill[pills.DTYPE :]), len(forms))
            rows.append((offset, watch.slot, run.step, NO_ITERATION, form, flags, pill[pills.MIN], pill[pills.MAX]))
        self.traces += len(rows)
        table = np.array(rows, TENSOR_ROW)
        for extreme in ("min", "max"):
            table[extreme][np.isinf(table[extreme])] = math.nan
        self._add_details(traces=table.tobytes(), forms=[_form(*numbers) for numbers in forms])

    def end(self) -> None:
        """Of the `Session.run` that was last written."""
        if self._open is not None:
            self._add_details(session_runs=[(self.time, self._open.step)])
            self._open = None

    def note(self, note: Note) -> None:
        if note not in self._notes:
            self._notes.add(note)
            self._add_details(notes=[note])

    def rest(self) -> None:
        """A program never says that it has finished, so the end of any `Session.run` may be that of the run."""
        if not self._resting:
            self.annotate(side_file.End(self.time))

    def annotate(self, annotation: Annotation) -> None:
        self._resting = isinstance(annotation, side_file.End)
        self._files.append(side_file.KIND, side_file.encode(annotation))

    def flush(self) -> None:
        self._files.flush()

    def _add_details(self, **fields: Any) -> None:
        self.annotate(msgspec.structs.replace(side_file.EventDetails(b"", b"", b"", [], [], []), **fields))


def _trace(graph: WrittenGraph, watch: Watch, device: str, mode: Mode, tensor: bytes) -> bytes:
    """All of its record but the time, which comes first."""
    event = DebugEvent()
    trace = event.graph_execution_trace
    trace.tfdbg_context_id, trace.op_name, trace.output_slot = graph.id, watch.node, watch.slot
    trace.tensor_debug_mode, trace.device_name = mode, device
    trace.tensor_proto.MergeFromString(tensor)
    encoded: bytes = event.SerializeToString()
    return encoded


def _layout(graph: WrittenGraph, watch: Watch, device: str) -> _Layout:
    marker = b"\xff" * _SUMMARY.size  # No name holds it, since it is not UTF-8.
    vector = Tensor(dtype=FLOAT64, tensor_shape={"dim": [{"size": _SUMMARY.size // 8}]}, tensor_content=marker)
    head, _, tail = _trace(graph, watch, device, Mode.FULL_HEALTH, vector.SerializeToString()).partition(marker)
    return head, graph.first_tensor_ids.get(watch.node, 0) + watch.slot, tail


def _summary(tensor_id: int, pill: pills.Pill) -> bytes:
    _, size, nans, neg_infs, negatives, zeros, positives, pos_infs = pill[: pills.MIN]
    form = tensor_id, _NO_DEVICE, pill[pills.DTYPE], pill[pills.RANK], size
    return _SUMMARY.pack(*form, neg_infs, pos_infs, nans, negatives, zeros, positives)


def _form(size: float, dtype: float, rank: float, *dimensions: float) -> Form:
    shape = tuple(map(int, dimensions)) if rank == len(dimensions) else None
    return Form(dtype_name(int(dtype)), shape, int(size))
