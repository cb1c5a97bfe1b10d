"""Runs ahead of time the queries whose replies a report shows of one run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from ..diagnosis.stored_diagnoses import refs_in
from ..queries.indexes.finding_events import resolve
from ..queries.replies import EventDetail, Link, RunDiagnosis
from ..queries.run_indexes import RunIndexes
from ..queries.run_summaries import RunFacts, RunStatus, summary
from ..queries.view_replies import Trainings
from ..queries.views.event_details import event_detail
from ..queries.views.health_map import MAX_COLUMNS, LayerMap
from ..queries.views.layer_heatmap import layers_of
from ..queries.views.tensor_history import history
from ..queries.views.trainings import trainings
from .contents import Contents
from .json_table import Table
from .privacy import rewritten
from .shared_run import SharedRun

_MAX_EVENTS = 600  # Each takes a pass over the run.
_MAP_CELLS, _FEWEST_COLUMNS = 8000, 8  # Of one measure of the health view.
_ROW_BYTES, _CELL_BYTES = 150, 12


class ReportData:
    def __init__(self, shared: SharedRun, table: Table, contents: Contents) -> None:
        self._shared, self._privacy, self._table, self._contents = shared, shared.privacy, table, contents
        self._run, self._sources = RunIndexes(shared.navigator, shared.diagnosis), shared.navigator.recording.sources
        self._events: dict[str, EventDetail] = {}
        self._others: dict[str, dict[str, Any]] = {"histories": {}, "layers": {}, "sources": {}, "health": {}}
        self._file_indexes: dict[str, int] = {}
        self._link_bytes = 0  # Links go in the table last, when it is known which of them lead somewhere.

    @property
    def _size(self) -> int:
        return self._table.size + self._link_bytes

    def within(self, room: int, name: str) -> dict[str, Any]:
        """The diagnosis, and about `room` bytes of what lies behind it, for the first findings first."""
        diagnosis = self._run.diagnosis
        status = RunStatus(0, diagnosis, RunFacts.of(self._run.recording), reading=False, progress=1.0)
        run = replace(summary(self._shared.location, status), name=name, title=self._shared.title)
        end, findings = self._table.size + room, diagnosis.findings
        answer = {"summary": self._taken(RunDiagnosis(run=run, diagnosis=diagnosis))}
        explained = 0
        for finding in findings:
            if (explained or not room) and (self._size > end or len(self._events) > _MAX_EVENTS):
                break
            for ref in refs_in(finding):
                self._add_event(ref, end)
            if finding.growth and (origin := resolve(self._run.navigator, finding.ref)):
                self._add_layers(history(self._run, origin).sheet)
            explained += 1
        outline = trainings(self._run)
        for symptom in diagnosis.symptoms:
            self._add_event(symptom.ref, end)
            self._add_file(symptom.file, end)
        self._add_health(outline, end)
        for ref in [link.ref for event in self._events.values() for link in _links_of(event) if link.ref]:
            if self._size < end and len(self._events) < _MAX_EVENTS:
                self._add_event(ref, end)
        shown = f"the evidence for {explained:,} of its {len(findings):,} findings" * (explained < len(findings))
        self._contents.add_run(self._shared, shown)
        events = {ref: self._taken(rewritten(event, self._unlinked)) for ref, event in self._events.items()}
        files = self._taken(list(self._file_indexes.items()))
        return {**answer, "events": events, "trainings": self._taken(outline), "files": files, **self._others}

    def _taken(self, reply: Any) -> Any:
        """It is put in the table at once, to count towards the size."""
        plain = msgspec.to_builtins(rewritten(self._privacy.applied_to(reply), self._noting_extremes))
        self._table.add(plain)
        return plain

    def _noting_extremes(self, name: str, value: Any) -> Any:
        self._contents.has_extremes |= self._privacy.values and name in ("min", "max", "peak") and value is not None
        return value

    def _unlinked(self, _: str, value: Any) -> Any:
        """The page makes no button of a link without a ref."""
        return replace(value, ref=None) if isinstance(value, Link) and value.ref not in self._events else value

    def _add_event(self, text: str, end: int) -> None:
        if text not in self._events and (ref := resolve(self._run.navigator, text)):
            event = self._events[text] = event_detail(self._run, ref)
            self._taken([event.event, event.stack])
            self._link_bytes += len(msgspec.json.encode([event.inputs, event.consumers]))
            for frame in event.stack:
                self._add_source(frame.file_index if frame.user else None, end)
            self._others["histories"][text] = self._taken(history(self._run, ref))

    def _add_layers(self, sheet: int) -> None:
        if str(sheet) not in self._others["layers"]:
            self._others["layers"][str(sheet)] = self._taken(layers_of(self._run, sheet))

    def _add_health(self, outline: Trainings, end: int) -> None:
        """Those that show a symptom come first. A deep model has fewer columns."""
        shown = [(number, measure) for number, one in enumerate(outline.trainings) for measure in one.measures]
        for training, measure in dict.fromkeys([*((one.training, one.measure) for one in outline.symptoms), *shown]):
            table = self._run.trainings[training]
            rows = len(table.columns(measure))
            columns = min(max(_MAP_CELLS // max(rows, 1), _FEWEST_COLUMNS), MAX_COLUMNS)
            if self._size + rows * (_ROW_BYTES + columns * _CELL_BYTES) > end:
                continue
            reply = LayerMap(self._run, table, measure, columns).reply(range(rows))
            for file in dict.fromkeys(row.file for row in (reply.loss, *reply.rows) if row):
                self._add_file(file, end)
            self._others["health"][f"{training} {measure}"] = self._taken(reply)

    def _add_file(self, path: str | None, end: int) -> None:
        self._add_source(next((file.index for file in self._sources.files if file.path == path), None), end)

    def _add_source(self, index: int | None, end: int) -> None:
        texts = self._others["sources"]
        if index is None or not self._privacy.source or str(index) in texts:
            return
        file = self._sources.files[index]
        if lines := self._sources.lines(file):
            self._contents.sources.append(self._privacy.text(file.path))
            self._file_indexes[file.path] = index
            fits = self._size + sum(map(len, lines)) < end  # Otherwise the stack still quotes its lines.
            texts[str(index)] = self._taken({"lines": lines if fits else []})


def _links_of(event: EventDetail) -> Iterator[Link]:
    yield from filter(None, (event.forward, *event.inputs))
