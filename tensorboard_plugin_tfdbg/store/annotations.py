"""What the side file of one of our own recordings adds to its events."""

from __future__ import annotations

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from ..formats import annotations as records
from ..formats.annotations import EXECUTION_ROW, TENSOR_ROW, Form, Gap, GraphLinks, Header, Magnitudes
from ..formats.health import Health, health_from_range
from ..formats.records import Batch
from .columns import Array, Column
from .files import DumpFile

_CLOCK_SLACK = 1e-4  # An event is stamped a little late if its traces needed more room.


class _Rows:
    """Rows in the order of their events' offsets."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self._rows, self._offsets = Column(dtype), Column("i8")

    def extend(self, rows: Array) -> None:
        self._rows.extend(rows)
        self._offsets.extend(rows["offset"])

    def of(self, offset: int) -> Array:
        offsets = self._offsets.view()
        return self._rows.view()[offsets.searchsorted(offset) : offsets.searchsorted(offset, "right")]

    def column(self, name: str, offsets: Array, defaults: Array | int) -> Array:
        known = self._offsets.view()
        if not len(known):
            return np.broadcast_to(defaults, len(offsets))
        places = known.searchsorted(offsets).clip(max=len(known) - 1)
        return np.where(known[places] == offsets, self._rows.view()[name][places], defaults)


class Annotations:
    """Shared with the reader, and only ever grows. For TensorFlow's own dumps it stays empty."""

    def __init__(self) -> None:
        self.header: Header | None = None
        self.unknown_version: int | None = None
        self.ended = False
        self.replay: records.Replay | None = None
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
        self.session_runs: list[tuple[float, int]] = []
        self.executions, self.traces = _Rows(EXECUTION_ROW), _Rows(TENSOR_ROW)
        self._outputs = _Rows(TENSOR_ROW)
        self._forms: list[Form] = []
        self._arguments: dict[tuple[int, int], Health] = {}

    def __bool__(self) -> bool:
        return self.header is not None

    def add(self, file: DumpFile, batch: Batch) -> bool:
        """True if it told more about graphs."""
        links_before = len(self.links)
        for offset, payload in zip(batch.record_offsets().tolist(), batch.payloads(), strict=True):
            if offset == 0 and (version := records.version_in(payload)) not in (None, records.VERSION):
                self.unknown_version = version
            if self.unknown_version is None and not self._add(records.decode(payload)):
                file.unreadable_records += 1
        return len(self.links) > links_before

    def _add(self, record: records.Annotation | None) -> bool:
        if record is None:
            return False
        if isinstance(record, Header):
            self.header = record
        self.header = self.header or Header()  # Damage may have taken it.
        self.ended = isinstance(record, records.End)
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
        elif isinstance(record, records.Replay):
            self.replay = record
        elif isinstance(record, records.Excerpt):
            self.excerpt = record
        elif isinstance(record, Magnitudes):
            self.magnitudes.append(record)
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
        first_form = len(self._forms)
        self._forms += details.forms
        self.executions.extend(executions)
        for table, rows in zip((self._outputs, self.traces), tensors, strict=True):
            rows["form"] += first_form
            table.extend(rows)
        self._arguments.update({(item.offset, item.position): item.health for item in details.arguments})
        self.session_runs += details.session_runs
        self.notes += details.notes
        return True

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
