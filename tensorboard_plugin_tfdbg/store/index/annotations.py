"""What the side file of one of our own recordings adds to its events."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats import side_file as records
from ...formats.guard_records import GuardRecord
from ...formats.health import Health, health_from_range
from ...formats.input_records import StepInputs
from ...formats.progress_records import ProgressRecord
from ...formats.side_file import EXECUTION_ROW, TENSOR_ROW, Form, Gap, GraphLinks, Header, Magnitudes
from ...formats.tfrecords import Batch
from ...formats.training_records import LayerOfOp, Training, Unwatched
from ..io.dump_files import DumpFile
from .columns import Array, Column
from .guard_log import GuardLog
from .progress import Progress

_CLOCK_SLACK = 1e-4  # An event is stamped a little late if its traces needed more room.


class Rows:
    """Rows in the order of their events' offsets. Only those that have been published can be looked up."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.columns = {"rows": Column(dtype), "offsets": Column("i8")}
        self.publish()

    def __len__(self) -> int:
        return len(self.columns["rows"])

    @property
    def has_unpublished(self) -> bool:
        return len(self) > len(self._published[0])

    @property
    def last_offset(self) -> int:
        """-1 if there is no row."""
        offsets = self._published[1]
        return int(offsets[-1]) if len(offsets) else -1

    def added_since(self, length: int) -> Array:
        """They must not have been saved yet."""
        column = self.columns["rows"]
        return column.unsaved[length - len(column.saved) :]

    def extend(self, rows: Array) -> None:
        self.columns["rows"].extend(rows)
        self.columns["offsets"].extend(rows["offset"])

    def publish(self) -> None:
        self._published = self.columns["rows"].view(), self.columns["offsets"].view()

    def of(self, offset: int) -> Array:
        rows, offsets = self._published
        return rows[offsets.searchsorted(offset) : offsets.searchsorted(offset, "right")]

    def stated(self, name: str, offset: int) -> int | None:
        """A count, such as the step, of one event."""
        counts = self.of(offset)[name]
        return int(counts[0]) if len(counts) and counts[0] >= 0 else None

    def column(self, name: str, offsets: Array, defaults: Array | int) -> Array:
        rows, known = self._published
        if not len(known):
            return np.broadcast_to(defaults, len(offsets))
        places = known.searchsorted(offsets).clip(max=len(known) - 1)
        return np.where(known[places] == offsets, rows[name][places], defaults)


class Added(NamedTuple):
    links: bool  # Whether more was told about graphs.
    executions: Array
    traces: Array


class Annotations:
    """Shared with the reader, and only ever grows. For a run with no side file it stays empty, and is false."""

    def __init__(self) -> None:
        self.header: Header | None = None
        self.unknown_version: int | None = None
        self.ended = self.paused = False
        self.guard, self.progress = GuardLog(), Progress()
        self.libraries: records.Libraries | None = None
        self.cells: dict[str, int] = {}  # By the path of a source file.
        self.excerpt: records.Excerpt | None = None
        self.links: dict[str, GraphLinks] = {}
        self.variable_names: dict[int, str] = {}
        self.expected = False  # The metadata says that there is a side file.
        self.gaps: list[Gap] = []
        self.notes: list[records.Note] = []
        self.raised: list[records.Raised] = []
        self._skippings: list[records.Skipping] = []
        self._resumptions: list[records.Resumed] = []
        self.magnitudes: list[Magnitudes] = []
        self.trainings: list[Training] = []
        self.has_unwatched_steps = False
        self.layers_of_ops: dict[float, str] = {}  # By time.
        self.step_inputs: list[StepInputs] = []
        self.session_runs: list[tuple[float, int]] = []
        self.executions, self.traces = Rows(EXECUTION_ROW), Rows(TENSOR_ROW)
        self._outputs = Rows(TENSOR_ROW)
        self.tables = {"executions": self.executions, "traces": self.traces, "outputs": self._outputs}
        self.unsaved: list[bytes] = []  # With the tables, these records bring back all the rest.
        self._forms: list[Form] = []
        self._form_numbers: dict[Form, int] = {}
        self._arguments: dict[tuple[int, int], Health] = {}

    def __bool__(self) -> bool:
        return self.header is not None

    @property
    def has_unpublished(self) -> bool:
        return any(table.has_unpublished for table in self.tables.values())

    def add(self, file: DumpFile, batch: Batch) -> Added:
        links, executions, traces = len(self.links), len(self.executions), len(self.traces)
        for offset, payload in zip(batch.record_offsets().tolist(), batch.payloads(), strict=True):
            if offset == 0 and (version := records.version_in(payload)) not in (None, records.VERSION):
                self.unknown_version = version
            if self.unknown_version is None:
                record, forms_before = records.decode(payload), len(self._forms)
                if record is None and records.is_of_a_later_kind(payload):
                    continue
                if not self._add(record):
                    file.unreadable_records += 1
                elif isinstance(record, records.EventDetails):
                    forms = self._forms[forms_before:]
                    rest = msgspec.structs.replace(record, executions=b"", outputs=b"", traces=b"", forms=forms)
                    self.unsaved.append(records.encode(rest))
                else:
                    self.unsaved.append(payload)
        return Added(len(self.links) > links, self.executions.added_since(executions), self.traces.added_since(traces))

    def restore(self, saved: Sequence[bytes]) -> None:
        for payload in saved:
            self._add(records.decode(payload))

    def publish(self) -> None:
        for table in self.tables.values():
            table.publish()

    def _add(self, record: records.Annotation | None) -> bool:
        if record is None:
            return False
        if isinstance(record, Header):
            self.header = record
        self.header = self.header or Header()  # Damage may have taken it.
        self.ended = isinstance(record, records.End) or (self.ended and isinstance(record, records.Remark))
        self.paused = isinstance(record, records.Paused)
        if isinstance(record, GraphLinks):
            self.links[record.graph_id] = record
        elif isinstance(record, records.VariableNames):
            self.variable_names.update(record.by_handle_id)
        elif isinstance(record, Gap):
            self.gaps.append(record)
        elif isinstance(record, records.Raised):
            self.raised.append(record)
        elif isinstance(record, records.Skipping):
            self._skippings.append(record)
        elif isinstance(record, records.Resumed):
            self._resumptions.append(record)
        elif isinstance(record, GuardRecord):
            self.guard.add(record)
        elif isinstance(record, ProgressRecord):
            self.progress.add(record)
        elif isinstance(record, records.Remark):
            self.notes.append(record.note)
        elif isinstance(record, records.Libraries):
            self.libraries = record
        elif isinstance(record, records.CellNumber):
            self.cells[record.path] = record.number
        elif isinstance(record, records.Excerpt):
            self.excerpt = record
        elif isinstance(record, Magnitudes):
            self.magnitudes.append(record)
        elif isinstance(record, Training):
            self.trainings.append(record)
        elif isinstance(record, Unwatched):
            self.has_unwatched_steps = True
        elif isinstance(record, LayerOfOp):
            self.layers_of_ops[record.time] = record.layer
        elif isinstance(record, StepInputs):
            self.step_inputs.append(record)
        elif isinstance(record, records.EventDetails):
            return self._add_details(record)
        return True

    def _add_details(self, details: records.EventDetails) -> bool:
        try:
            executions = np.frombuffer(details.executions, EXECUTION_ROW)
            tensors = [np.frombuffer(rows, TENSOR_ROW).copy() for rows in (details.outputs, details.traces)]
        except ValueError:
            return False
        if any(((rows["form"] < 0) | (rows["form"] >= len(details.forms))).any() for rows in tensors):
            return False
        numbers = np.array([self._form_number(form) for form in details.forms], np.int32)
        self.executions.extend(executions)
        for table, rows in zip((self._outputs, self.traces), tensors, strict=True):
            rows["form"] = numbers[rows["form"]]
            table.extend(rows)
        self._arguments.update({(item.offset, item.position): item.health for item in details.arguments})
        self.session_runs += details.session_runs
        self.notes += details.notes
        return True

    def _form_number(self, form: Form) -> int:
        if form not in self._form_numbers:
            self._form_numbers[form] = len(self._forms)
            self._forms.append(form)
        return self._form_numbers[form]

    def argument(self, offset: int, position: int) -> Health | None:
        return self._arguments.get((offset, position))

    def trace_health(self, offset: int, recorded: Health | None) -> Health | None:
        rows = self.traces.of(offset)
        return self._completed(recorded, rows[0]) if len(rows) else recorded

    def output_healths(self, offset: int, recorded: Sequence[Health | None]) -> list[Health | None]:
        healths = list(recorded)
        for row in self._outputs.of(offset):
            if 0 <= row["slot"] < len(healths):
                healths[row["slot"]] = self._completed(healths[row["slot"]], row)
        return healths

    def output_flags(self, offset: int, recorded: list[int]) -> list[int]:
        """A summary without counts does not tell NaN from Inf."""
        stated = {int(row["slot"]): int(row["flags"]) for row in self._outputs.of(offset)}
        return [stated.get(slot, flags) for slot, flags in enumerate(recorded)]

    def was_paused(self, begin: float, end: float) -> bool:
        return any(gap.reason == "paused" and begin < gap.time <= end for gap in self.gaps)

    def skips_after(self, time: float) -> bool:
        """Whether a value made then may have been used by an event that was left out."""
        return any(skip.last_step_began < time <= skip.time for skip in self._skippings)

    def skips_before(self, time: float) -> bool:
        """Whether a value used then may have been made by an event that was left out."""
        return any(resumed.time <= time <= resumed.first_step_ended + _CLOCK_SLACK for resumed in self._resumptions)

    def _completed(self, recorded: Health | None, row: np.void) -> Health:
        form = self._forms[row["form"]]
        low, high = (float(row[name]) if math.isfinite(row[name]) else None for name in ("min", "max"))
        ranged = health_from_range(form.dtype, form.shape, form.size, int(row["flags"]), low, high)
        if recorded is None or recorded.nan is None or "complex" in (form.dtype or ""):
            return ranged
        return msgspec.structs.replace(
            recorded, dtype=form.dtype, rank=ranged.rank, shape=form.shape, min=low, max=high
        )
