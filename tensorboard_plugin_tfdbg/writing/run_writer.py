"""Writes one run: its events in tfdbg2 form, and in the side file what that form lacks.

    with RunWriter.in_folder("logs", Header()) as run:
        result = Output(1, "cpu", health_of_array(np.log(x), "float32"))
        run.write_execution("Log", frames, [0], [result], step=0)

Frames, source files, graphs and devices are written once, before the first event that refers to them.
"""

from __future__ import annotations

import socket
import threading
import time
import uuid
import weakref
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy.typing as npt

from ..formats import side_file
from ..formats.health import Health
from ..formats.protos import CodeLocation, DebugEvent, Message, Mode
from ..formats.side_file import NO_ITERATION, Annotation, Form, Header
from ..formats.summaries import mode_for_execution, mode_for_trace, revealed, summary_proto
from .descriptions import Frame, Graph, Output, Site
from .event_details import PendingDetails
from .file_set import EXECUTIONS, KINDS, TRACES, FileSetWriter, RecordSink
from .sources import Sources

TICK_SECONDS = 1e-6  # A few times the resolution of a float64 time.
NO_TENSOR_ID = -1
_LOCATIONS_KEPT = 10_000
_NAMES_KEPT = 100_000  # A program may make new variables in every step.


class _Checkpoint(NamedTuple):
    sizes: dict[str, int]
    ops_written: weakref.WeakKeyDictionary[Graph, int]
    devices: int
    lasting: list[Annotation]  # What was put in the side file since, and is still needed after a roll-back.


class RunWriter:
    """Its owner calls it from one thread at a time. Nothing reaches the files before `flush`."""

    def __init__(
        self,
        files: RecordSink,
        header: Header,
        start_time: float,
        sources: Sources | None = None,
        metadata: Mapping[str, str] | None = None,
    ) -> None:
        self.files, self.sources = files, sources or Sources()
        self.mode = Mode.FULL_HEALTH  # How much of each health is kept.
        self.time = 0.0  # Of the latest event.
        self.details = PendingDetails()
        self._lock = threading.RLock()  # Of the side file, which takes remarks from any thread.
        self._file_indices: dict[Hashable, int] = {}
        self._frame_ids: dict[Hashable, str] = {}
        self._locations: dict[tuple[str, tuple[Hashable, ...]], bytes] = {}
        self._ops_written: weakref.WeakKeyDictionary[Graph, int] = weakref.WeakKeyDictionary()
        self._devices: dict[str, dict[str, Any]] = {}
        self._named_variables: set[int] = set()
        self._checkpoint: _Checkpoint | None = None
        fields = {"file_version": "debug.Event:1", "tfdbg_run_id": uuid.uuid4().hex[:8], **(metadata or {})}
        self.run_id = fields["tfdbg_run_id"]
        self._write("metadata", start_time, debug_metadata={**fields, "has_annotations": True})
        self._write_annotation(header)

    @staticmethod
    def in_folder(folder: str, header: Header) -> RunWriter:
        """A run that begins now, on this host."""
        now = time.time()
        return RunWriter(FileSetWriter(folder, socket.gethostname(), now), header, now)

    def __enter__(self) -> RunWriter:
        return self

    def __exit__(self, *error: object) -> None:
        self.annotate(side_file.End(max(time.time(), self.time)))
        self.flush()

    @property
    def size(self) -> int:
        """In bytes, without source files."""
        return sum(self.files.sizes.values()) - self.files.sizes["source_files"]

    def times(self, begin: float, end: float, trace_count: int = 0) -> list[float]:
        """Traces have no times of their own. These keep their order, and the last is that of their call."""
        begin = max(begin, self.time + TICK_SECONDS)
        self.time = max(end, begin + trace_count * TICK_SECONDS)
        return [begin + (self.time - begin) * index / trace_count for index in range(trace_count)] + [self.time]

    def write_execution(
        self,
        op_type: str,
        frames: tuple[Frame, ...],
        input_ids: Sequence[int],
        outputs: Sequence[Output],
        step: int,
        wall_time: float | None = None,
        *,
        graph: Graph | None = None,
        arguments: Sequence[Health | None] = (),
        forward_tensor_id: int = 0,
        entries: Sequence[bytes] | None = None,
    ) -> None:
        """An eager op, or a call of `graph`, after its traces.

        `arguments` describe the inputs. `forward_tensor_id` is the result of the op that this one differentiates.
        `entries` are TensorProtos, to be written instead of the outputs' summaries.
        """
        if graph is not None:
            self.write_graph(graph)
        healths = [revealed(output.health, self.mode) for output in outputs]
        event = DebugEvent(wall_time=wall_time or self._now())
        execution, mode = event.execution, self.mode if entries else mode_for_execution(healths, self.mode)
        execution.op_type, execution.num_outputs, execution.tensor_debug_mode = op_type, len(healths), mode
        execution.graph_id = graph.id if graph else ""
        execution.input_tensor_ids.extend(input_ids)
        execution.output_tensor_ids.extend(output.tensor_id for output in outputs)
        execution.output_tensor_device_ids.extend(self.device_id(output.device) for output in outputs)
        execution.code_location = self.code_location(frames)
        if entries is None:
            entries = [summary_proto(health, mode, NO_TENSOR_ID) for health in healths]
        for entry in entries:
            execution.tensor_protos.add().MergeFromString(entry)
        offset = self.append(EXECUTIONS, event)
        stated = healths if len(entries) == len(healths) else ()
        arguments = [revealed(health, self.mode) for health in arguments]
        self.details.add_execution(offset, step, forward_tensor_id, stated, arguments)

    def write_trace(
        self,
        site: Site,
        health: Health | None,
        step: int,
        wall_time: float | None = None,
        iteration: int = NO_ITERATION,
        tensor: bytes | None = None,
    ) -> None:
        """One value of a graph's tensor. `tensor` is the whole of it, as a TensorProto."""
        self.write_graph(site.graph)
        health = revealed(health, self.mode)
        mode = mode_for_trace(health, self.mode, tensor is not None)
        if tensor is None or mode != Mode.FULL_TENSOR:
            tensor = summary_proto(health, mode, site.op.tensor_ids[site.slot])
        offset = self.files.append(TRACES, self.trace_at(site, mode, tensor, wall_time or self._now()))
        self.details.add_trace(offset, site.slot, step, iteration, health)

    def write_traces(self, records: Sequence[bytes], rows: npt.NDArray[Any], forms: list[Form]) -> None:
        """Many at once: framed copies of what `encode_trace` gave, with a TENSOR_ROW for each, by offsets from 0."""
        rows["offset"] += self.files.append_framed(TRACES, *records)
        self.annotate(side_file.EventDetails(b"", b"", rows.tobytes(), forms, [], []))

    def trace_at(self, site: Site, mode: Mode, tensor: bytes, wall_time: float) -> bytes:
        device = self.device_name(site.device)
        return encode_trace(site.graph.id, site.op.name, site.slot, device, mode, tensor, wall_time)

    def append(self, kind: str, event: Message) -> int:
        """A finished event, such as one from another run. Returns its offset."""
        return self.files.append(kind, event.SerializeToString())

    def write_graph(self, graph: Graph) -> None:
        """With the graphs around it and within it. If it was written before, only the ops that it has gained."""
        if self._ops_written.get(graph) == len(graph.ops):
            return
        self.introduce_worker()
        if graph.outer is not None and graph.outer not in self._ops_written:
            self.write_graph(graph.outer)
        for member in graph.family():
            if self._ops_written.get(member) != len(member.ops):
                self._write_new_ops(member)

    def introduce_worker(self) -> None:
        """A worker of a job writes its device here. Readers look for it before anything else in the graphs file."""

    def device_name(self, device: str) -> str:
        """In full, of a graph's op, which the program may have placed only in part."""
        return device

    def device_id(self, name: str, **cluster: Any) -> int:
        if name not in self._devices:
            self._devices[name] = {"device_name": name, "device_id": len(self._devices) + 1, **cluster}
            self._write("graphs", debugged_device=self._devices[name])
        number: int = self._devices[name]["device_id"]
        return number

    def code_location(self, frames: tuple[Hashable, ...], host: str | None = None) -> bytes:
        """`frames` are keys of `sources`, outermost first."""
        key = self.sources.host if host is None else host, frames
        location = self._locations.get(key)
        if location is None:
            if len(self._locations) > _LOCATIONS_KEPT:
                self._locations.clear()
            ids = [self._frame_ids.get(frame) or self._write_frame(frame) for frame in frames]
            location = self._locations[key] = CodeLocation(host_name=key[0], stack_frame_ids=ids).SerializeToString()
        return location

    def name_variables(self, names: dict[int, str]) -> None:
        """By the ids of their handles. A name from when the variable was made comes first, and is the better one."""
        fresh = {key: name for key, name in names.items() if key not in self._named_variables}
        if fresh and len(self._named_variables) < _NAMES_KEPT:
            self._named_variables.update(fresh)
            self.annotate(side_file.VariableNames(fresh), lasting=True)

    def annotate(self, annotation: Annotation, *, lasting: bool = False) -> None:
        """Adds a record to the side file. One that is `lasting` outlasts a roll-back."""
        with self._lock:
            self.write_details()
            self._write_annotation(annotation, lasting=lasting)

    def write_details(self) -> None:
        if self.details:
            self._write_annotation(self.take_details())

    def take_details(self) -> side_file.EventDetails:
        details, self.details = self.details, PendingDetails()
        return details.record()

    def flush(self) -> None:
        with self._lock:
            self.write_details()
            self._flush(KINDS)

    def set_checkpoint(self) -> None:
        with self._lock:
            self.write_details()
            self._checkpoint = _Checkpoint(dict(self.files.sizes), self._ops_written.copy(), len(self._devices), [])

    def drop_checkpoint(self) -> None:
        self._checkpoint = None

    def roll_back(self) -> None:
        """Takes back the events since the checkpoint, and the graphs too: a program may trace new ones without end."""
        with self._lock:
            assert self._checkpoint is not None
            checkpoint, self._checkpoint = self._checkpoint, None
            self._ops_written = checkpoint.ops_written
            self.flush()
            for kind in (EXECUTIONS, TRACES, side_file.KIND, "graphs"):
                self.files.truncate(kind, checkpoint.sizes[kind])
            for annotation in checkpoint.lasting:
                self.annotate(annotation)
            for device in list(self._devices.values())[checkpoint.devices :]:
                self._write("graphs", debugged_device=device)

    def _now(self) -> float:
        return self.times(time.time(), 0)[0]

    def _flush(self, kinds: Sequence[str]) -> None:
        self.files.flush(kinds)

    def _write_annotation(self, annotation: Annotation, *, lasting: bool = False) -> None:
        self.files.append(side_file.KIND, side_file.encode(annotation))
        if lasting and (checkpoint := self._checkpoint) is not None:
            checkpoint.lasting.append(annotation)

    def _write_new_ops(self, graph: Graph) -> None:
        is_new, ops = graph not in self._ops_written, graph.ops[self._ops_written.get(graph, 0) :]
        if is_new:
            outer = graph.outer.id if graph.outer else ""
            described = {"graph_id": graph.id, "graph_name": graph.name, "outer_context_id": outer}
            self._write("graphs", graph.time, debugged_graph=described)
        event = DebugEvent(wall_time=graph.time)  # One for all, since a first step has thousands.
        creation = event.graph_op_creation
        creation.graph_name, creation.graph_id = graph.name, graph.id
        for op in ops:
            creation.op_type, creation.op_name, creation.num_outputs = op.type, op.name, len(op.tensor_ids)
            creation.output_tensor_ids[:], creation.input_names[:] = op.tensor_ids, op.inputs
            creation.code_location = self.code_location(op.frames)
            self.append("graphs", event)
        self._ops_written[graph] = len(graph.ops)
        if is_new or any(op.forward for op in ops):
            forward = {op.name: op.forward for op in graph.ops if op.forward}
            owner = graph.owner.name if graph.owner else None
            calling = graph.first_input, graph.parameters, graph.results, graph.returned
            self._write_annotation(side_file.GraphLinks(graph.id, owner, *calling, forward, graph.variables))

    def _write_frame(self, key: Hashable) -> str:
        self._frame_ids[key] = frame_id = f"{len(self._frame_ids):x}"
        if frame := self.sources.frame(key):
            file, line, function = frame
            place = {"file_index": -1 if file is None else self._file_index(file), "line": line, "func": function}
            self._write("stack_frames", stack_frame_with_id={"id": frame_id, "file_line_col": place})
        return frame_id

    def _file_index(self, key: Hashable) -> int:
        if key not in self._file_indices:
            path, host, lines = self.sources.file(key)
            self._file_indices[key] = len(self._file_indices)
            self._write("source_files", source_file={"file_path": path, "host_name": host, "lines": lines})
        return self._file_indices[key]

    def _write(self, kind: str, wall_time: float | None = None, **fields: Any) -> None:
        self.append(kind, DebugEvent(wall_time=self.sources.time() if wall_time is None else wall_time, **fields))


def encode_trace(graph_id: str, op_name: str, slot: int, device: str, mode: Mode, tensor: bytes, time: float) -> bytes:
    """`tensor` is a TensorProto. A time of 0 is left out."""
    event = DebugEvent(wall_time=time)
    trace = event.graph_execution_trace
    trace.tfdbg_context_id, trace.op_name, trace.output_slot = graph_id, op_name, slot
    trace.tensor_debug_mode, trace.device_name = mode, device
    trace.tensor_proto.MergeFromString(tensor)
    return bytes(event.SerializeToString())
