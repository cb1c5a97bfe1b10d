"""The index of executions and traces.

It keeps what searching and diagnosis need: about 30 bytes a trace. Counts and tensors stay on disk,
and are read again for the few events that are shown.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from ...dialects.dialect import Dialect
from ...dialects.kinds import OpKind
from ...formats.health import BAD, NAN_OR_INF, flags_of, health_of
from ...formats.protos import Message, parse_event
from ...formats.tfrecords import Batch
from ...formats.trace_columns import UNREADABLE, Site, TraceDecoder
from ..io.dump_files import DumpFile
from .annotations import Annotations
from .columns import Array, Column, blocks, scratch_array
from .stacks import Stacks


@dataclass(frozen=True, eq=False)
class Events:
    files: Sequence[DumpFile]
    time: Array
    flags: Array  # For an execution, those of all its outputs together.
    file: Array
    offset: Array
    size: Array

    def __len__(self) -> int:
        return len(self.time)

    @functools.cached_property
    def alerts(self) -> Array:
        counts = [int(np.count_nonzero(self.flags[block] & BAD)) for block in blocks(len(self))]
        found, end = scratch_array(sum(counts), np.int64), 0
        for block, count in zip(blocks(len(self)), counts, strict=True):
            found[end : end + count] = np.flatnonzero(self.flags[block] & BAD != 0) + block.start
            end += count
        return found

    def read(self, indices: Sequence[int] | Array) -> Iterator[Message | None]:
        chosen = np.asarray(indices, np.int64)
        records = zip(self.file[chosen].tolist(), self.offset[chosen].tolist(), self.size[chosen].tolist(), strict=True)
        for file, group in itertools.groupby(records, key=lambda record: record[0]):
            _, offsets, sizes = zip(*group, strict=True)
            yield from self.files[file].events_at(offsets, sizes)


@dataclass(frozen=True, eq=False)
class Traces(Events):
    sites: Sequence[Site]
    site: Array

    def site_of(self, index: int) -> Site:
        return self.sites[int(self.site[index])]


@dataclass(frozen=True, eq=False)
class _IndexedTraces(Traces):
    """Nearly all may be alerts, which are then too many to find again for each snapshot."""

    bad: Array

    @functools.cached_property
    def alerts(self) -> Array:
        return self.bad


class ExecutionType(NamedTuple):
    op_type: str
    graph_id: str
    mode: int
    function: str | None  # For a call, the Python function's name.
    kind: OpKind


@dataclass(frozen=True, eq=False)
class Executions(Events):
    types: Sequence[ExecutionType]
    type: Array
    stack: Array
    device: Array  # That of its first output, as a key of `Graphs.devices`. 0 if it has none.
    bad_entries: Array
    entries: Array  # How many outputs have an entry, be it empty.
    # Execution i owns `input_ids[input_end[i - 1]:input_end[i]]`, and its outputs likewise.
    input_end: Array
    input_ids: Array
    output_end: Array
    output_ids: Array
    output_flags: Array  # 0 where entries cannot be matched to outputs.

    def type_of(self, index: int) -> ExecutionType:
        return self.types[int(self.type[index])]

    def kind_of(self, index: int) -> OpKind:
        return self.type_of(index).kind

    def where(self, test: Callable[[OpKind], object]) -> Array:
        """The indices of the executions whose kind passes the test."""
        return np.flatnonzero(np.array([bool(test(one.kind)) for one in self.types], bool)[self.type])

    def ids_taken(self, index: int) -> list[int]:
        return self.input_ids[self.inputs(index)].tolist()  # type: ignore[no-any-return]

    def ids_made(self, index: int) -> list[int]:
        return self.output_ids[self.outputs(index)].tolist()  # type: ignore[no-any-return]

    def inputs(self, index: int) -> slice:
        return slice(int(self.input_end[index - 1]) if index else 0, int(self.input_end[index]))

    def outputs(self, index: int) -> slice:
        return slice(int(self.output_end[index - 1]) if index else 0, int(self.output_end[index]))

    @functools.cached_property
    def is_call(self) -> Array:
        is_call: Array = np.array([one.function is not None for one in self.types], bool)[self.type]
        return is_call

    def producer(self, tensor_id: int) -> tuple[int, int] | None:
        """The execution and the slot that made a tensor. Constants and some copies leave no record."""
        order, ids = self._outputs_by_id
        found = int(ids.searchsorted(tensor_id))
        if found == len(ids) or ids[found] != tensor_id:
            return None
        index = int(self.output_end.searchsorted(order[found], "right"))
        return index, int(order[found]) - self.outputs(index).start

    def consumers(self, tensor_id: int) -> Array:
        order, ids = self._inputs_by_id
        uses = order[ids.searchsorted(tensor_id) : ids.searchsorted(tensor_id, "right")]
        return np.unique(self.input_end.searchsorted(uses, "right"))

    @functools.cached_property
    def _outputs_by_id(self) -> tuple[Array, Array]:
        return _sorted(self.output_ids)

    @functools.cached_property
    def _inputs_by_id(self) -> tuple[Array, Array]:
        return _sorted(self.input_ids)


def _sorted(ids: Array) -> tuple[Array, Array]:
    order = np.argsort(ids, kind="stable")
    return order, ids[order]


_DTYPES = {
    **{"time": "f8", "flags": "u1", "file": "u2", "offset": "i8", "size": "u4", "site": "i4", "type": "i4"},
    **{"stack": "i4", "device": "i4", "bad_entries": "i4", "entries": "i4", "output_flags": "u1"},
    **{"input_end": "i8", "input_ids": "i8", "output_end": "i8", "output_ids": "i8", "bad": "i8"},
}


class _Builder:
    def __init__(self, table: type[Events]) -> None:
        self.files: list[DumpFile] = []
        self.columns = {field.name: Column(_DTYPES[field.name]) for field in fields(table) if field.name in _DTYPES}

    def _add_places(self, file: DumpFile, batch: Batch, readable: Array | slice, times: Array) -> None:
        if file not in self.files:
            self.files.append(file)
        file.unreadable_records += len(batch.begins) - len(times)
        self.columns["time"].extend(np.where(np.isfinite(times), times, 0))
        self.columns["file"].extend(np.full(len(times), self.files.index(file)))
        self.columns["offset"].extend(batch.record_offsets()[readable])
        self.columns["size"].extend(batch.record_sizes()[readable])

    def has_passed(self, rows: Array) -> bool:
        """Whether any of these rows of the side file belongs to an event that is already here."""
        offsets = self.columns["offset"]
        last = (offsets.unsaved if len(offsets.unsaved) else offsets.saved)[-1:]
        return bool(len(last) and (rows["offset"] <= last[0]).any())

    def _views(self) -> dict[str, Array]:
        return {name: column.view() for name, column in self.columns.items()}


class TracesBuilder(_Builder):
    def __init__(self, annotations: Annotations) -> None:
        super().__init__(_IndexedTraces)
        self._annotations = annotations
        self.decoder = TraceDecoder()

    def add(self, file: DumpFile, batch: Batch) -> None:
        time, site, flags = self.decoder.decode(batch)
        if self._annotations:
            flags = self._annotations.traces.column("flags", batch.record_offsets(), flags)
        readable = site != UNREADABLE if UNREADABLE in site else slice(None)
        self._add_places(file, batch, readable, time[readable])
        self.columns["site"].extend(site[readable])
        self.columns["bad"].extend(len(self.columns["flags"]) + np.flatnonzero(flags[readable] & BAD))
        self.columns["flags"].extend(flags[readable])

    def correct_flags(self, rows: Array) -> None:
        """By rows of the side file that came after their traces."""
        offsets, flags = self.columns["offset"].view(), self.columns["flags"].view()
        if len(self.files) == 1 and len(offsets):
            places = offsets.searchsorted(rows["offset"]).clip(max=len(offsets) - 1)
            differs = (offsets[places] == rows["offset"]) & (flags[places] != rows["flags"])
            if differs.any():
                corrected = np.array(flags)
                corrected[places[differs]] = rows["flags"][differs]
                self.columns["flags"].replace(corrected)
                self.columns["bad"].replace(np.flatnonzero(corrected & BAD).astype(np.int64))

    def snapshot(self) -> Traces:
        return _IndexedTraces(files=self.files, sites=tuple(self.decoder.sites), **self._views())


class ExecutionsBuilder(_Builder):
    def __init__(self, stacks: Stacks, annotations: Annotations) -> None:
        super().__init__(Executions)
        self._stacks, self._annotations = stacks, annotations
        self.types: list[tuple[str, str, int]] = []
        self._type_numbers: dict[tuple[str, str, int], int] = {}
        self._flags_by_summary: dict[tuple[int, bytes], int] = {}

    def add(self, file: DumpFile, batch: Batch) -> None:
        readable, rows = [], []
        input_ids: list[int] = []
        output_ids: list[int] = []
        output_flags: list[int] = []
        inputs_before, outputs_before = len(self.columns["input_ids"]), len(self.columns["output_ids"])
        self._flags_by_summary.clear()
        for offset, event in zip(batch.record_offsets().tolist(), map(parse_event, batch.payloads()), strict=True):
            readable.append(event is not None and event.HasField("execution"))
            if event is None or not readable[-1]:
                continue
            execution = event.execution
            mode, outputs = execution.tensor_debug_mode, execution.output_tensor_ids
            devices = execution.output_tensor_device_ids
            flags = [self._flags(mode, tensor) for tensor in execution.tensor_protos]
            if self._annotations and any(flag & NAN_OR_INF for flag in flags):
                flags = self._annotations.output_flags(offset, flags)
            input_ids += execution.input_tensor_ids
            output_ids += outputs
            output_flags += flags if len(flags) == len(outputs) else [0] * len(outputs)
            rows.append(
                (
                    event.wall_time,
                    self.type_number(execution.op_type, execution.graph_id, mode),
                    self._stacks.number(execution.code_location),
                    devices[0] if devices else 0,
                    functools.reduce(int.__or__, flags, 0),
                    sum([1 for flag in flags if flag & BAD]),
                    len(flags),
                    inputs_before + len(input_ids),
                    outputs_before + len(output_ids),
                )
            )
        names = ("time", "type", "stack", "device", "flags", "bad_entries", "entries", "input_end", "output_end")
        added: dict[str, Sequence[float]] = dict(zip(names, zip(*rows, strict=True), strict=False))
        self._add_places(file, batch, np.array(readable), np.array(added.pop("time", ())))
        added.update(input_ids=input_ids, output_ids=output_ids, output_flags=output_flags)
        for name, values in added.items():
            self.columns[name].extend(values)

    def snapshot(self, dialect: Dialect) -> Executions:
        types = (ExecutionType(*key, dialect.function_name(*key[:2]), dialect.op_kind(key[0])) for key in self.types)
        return Executions(files=self.files, types=tuple(types), **self._views())

    def _flags(self, mode: int, tensor: Message) -> int:
        key = mode, tensor.SerializeToString()
        if key not in self._flags_by_summary:
            self._flags_by_summary[key] = flags_of(health_of(mode, tensor))
        return self._flags_by_summary[key]

    def type_number(self, op_type: str, graph_id: str, mode: int) -> int:
        key = op_type, graph_id, mode
        if key not in self._type_numbers:
            self._type_numbers[key] = len(self.types)
            self.types.append(key)
        return self._type_numbers[key]
