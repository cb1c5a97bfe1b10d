"""Decides which events are written: first steps, the window around anything new and bad, and the last steps."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ...diagnosis.results import Finding
from ...dialects.kinds import Role
from ...formats.progress_records import Heartbeat, KeptFinding, heartbeat_seconds
from ...formats.side_file import End, Gap, Header
from ...writing.descriptions import Differentiation
from ...writing.magnitude_series import Series
from .event_retention import EventRetention
from .events import Event, Listener, is_bad
from .first_occurrences import FirstOccurrences
from .folders import report_failure
from .framework import Framework
from .live_diagnosis import LiveDiagnosis, Trigger
from .magnitude_history import History
from .recent_inputs import RecentInputs
from .training.monitor import TrainingMonitor

_CYCLES_AFTER_FAULT, _CYCLES_AFTER_HARM = 1, 3
_LONGEST_INCIDENT = 32  # In cycles. A program may have a new fault in every one.
_SERIES_ALWAYS_KEPT = 3  # The latest. Each of the others may bring a whole graph with it.
_FIRST_HISTORY_CYCLE = 256  # It is written again each time the run has grown fourfold.
_PAUSES_WITH_HISTORY = 3
_FLUSH_SECONDS = 0.5
_UNCONSUMED_TENSORS_KEPT = 1000


@dataclass
class _Incident:
    """The cycles that are written because of a new NaN or Inf. Their diagnosis may take them back."""

    first_cycle: int
    last_cycle: int
    time: float
    has_room: bool
    has_room_for_harm: bool
    earlier_harms: set[Hashable]
    models: set[int] = field(default_factory=set)


class Recorder(Listener):
    watches_training = True

    def __init__(self, folder: str, framework: Framework) -> None:
        self.folder, self._framework = folder, framework
        self.on_harm: Callable[[], None] | None = None
        self.is_on = self.has_failed = False
        self._lock = threading.RLock()
        self._history, self._occurrences = History(), FirstOccurrences()
        self._steps, self._positions = framework.trackers()
        self._inputs = RecentInputs(framework.inputs, uses_program_names=True)
        self._monitor = TrainingMonitor(framework, self._inputs)
        self._incident: _Incident | None = None
        # A model's id, with the notebook cell that ran it. It may have been mended before another cell runs it again.
        self._fault_source: Hashable = None
        self._cells_ended, self._is_cell_idle = 0, True
        self._failed: set[Hashable] = set()
        self._rows_written: weakref.WeakKeyDictionary[Series[Any], Hashable] = weakref.WeakKeyDictionary()
        # New bad results that no op has taken yet. What takes them tells whether they are harmless.
        self._unconsumed: dict[int, weakref.ref[object]] = {}
        self._freed = self._is_review_due = False
        self._history_cycle, self._flushed, self._stops = 0, 0.0, 0
        self._began = time.time()
        self._next_heartbeat = self._began + heartbeat_seconds(0)
        try:
            self._dump = framework.open_dump(folder, Header())
        except OSError as error:
            self.has_failed = True
            report_failure(folder, error)
            return
        self._retention, self._diagnosis = EventRetention(self._dump), LiveDiagnosis(self._dump.location, folder)

    @property
    def can_resume(self) -> bool:
        return not self.has_failed and not self._diagnosis.has_announced and self._dump.exists

    def has_found_harm(self) -> bool:
        """It first diagnoses the latest new fault, whose step may be over by now."""
        with self._lock:
            if self.is_on and self._incident is not None and not self._diagnosis.has_announced:
                self._guarded(lambda: self._review(Trigger.STEP_OVER))
            return not self.has_failed and self._diagnosis.has_announced

    def catch_up(self) -> None:
        """Calls `on_harm` for a fault in the last step, which no later event will bring up."""
        if self.is_on and self.on_harm:
            self._framework.events.collect_from_pipelines()
            if self.has_found_harm():
                self.on_harm()

    def start(self) -> None:
        with self._lock:
            if self.has_failed or self.is_on:
                return
            self.is_on = True
            if self._stops:
                self._guarded(lambda: self._dump.annotate(Gap("paused", time.time())))
        if self.is_on:
            self._framework.events.attach(self, everywhere=True)

    def stop(self) -> None:
        if self.is_on:
            self._framework.events.collect_from_pipelines()
        with self._lock:
            if self.is_on:
                self.is_on, self._stops = False, self._stops + 1
                self._framework.events.detach(self)
                self._guarded(self._finish)

    def end_cell(self) -> None:
        """Its verdict belongs under it, and nothing more may run for a long time."""
        if self.is_on:
            self._framework.events.collect_from_pipelines()
        with self._lock:
            if self.is_on and not self._is_cell_idle:
                self._guarded(self._end_cell)

    def hear(self, event: Event) -> None:
        with self._lock:
            announced = self.is_on and self._guarded(lambda: self._take(event))
            if self._is_review_due and self.is_on and not event.has_successor:
                self._is_review_due = False
                announced |= self._guarded(lambda: self._review(Trigger.EAGER_OP))
        if announced and self.on_harm:
            self.on_harm()

    def hear_gradients(self, differentiation: Differentiation, handles: Sequence[Any]) -> None:
        with self._lock:
            if self.is_on:
                self._guarded(lambda: self._monitor.hear_gradients(differentiation, handles))

    @property
    def wants_every_probe(self) -> bool:  # type: ignore[override]
        return self._monitor.wants_every_probe

    def fail(self, error: Exception) -> None:
        with self._lock:
            if not self.has_failed:
                self.is_on, self.has_failed = False, True
                self._framework.events.detach(self)
                self._dump.mark_failed()
                report_failure(self.folder, error)

    def abandon(self) -> None:
        self.is_on, self.has_failed, self._lock = False, True, threading.RLock()

    def _guarded(self, action: Callable[[], bool | None]) -> bool:
        try:
            return bool(action())
        except Exception as error:
            self.fail(error)
            return False

    def _take(self, event: Event) -> bool:
        """True if harm has just been announced."""
        step, announced, self._is_cell_idle = self._steps.step_of(event), False, False
        cycle, incident = self._steps.cycle, self._incident
        if incident is not None and cycle > min(incident.last_cycle, incident.first_cycle + _LONGEST_INCIDENT):
            announced = self._end_incident(incident)
        if self._freed:
            self._freed = False
            announced |= self._review(Trigger.RESULT_FINAL)
        if event.end >= self._next_heartbeat:
            self._next_heartbeat = event.end + heartbeat_seconds(event.end - self._began)
            self._dump.annotate(Heartbeat(self._positions.last_step))
            self._flush()
        reached, is_new, is_long = self._positions.of(event, step), False, False
        if event_is_bad := event.is_bad:
            reached = self._positions.identified(reached, event)
            source = self._positions.latest_model, event.site.cell, self._cells_ended
            has_failed = source in self._failed
            is_long = self._occurrences.ends_long_series(event, cycle) and not (self._incident or has_failed)
            is_new = self._occurrences.is_new(event, source) or is_long
            is_new &= not has_failed or self._retention.keeps_harmful or bool(self._incident)
            self._fault_source = source if is_new else self._fault_source
            if is_new or self._incident is not None:
                reached = self._positions.with_iteration(reached, event)
        self._inputs.hear(event, step, event_is_bad)
        nears_limit = self._history.add(event, step, cycle)
        self._retention.add(event, step, cycle, reached)
        self._monitor.hear(event, reached.position, step)
        if event.function is None:  # A call knows only the framework's short names. Better ones are sought when needed.
            self._dump.name_variables(event.variable_names or {})
        taken = self._unconsumed and [self._unconsumed.pop(key) for key in event.input_ids if key in self._unconsumed]

        if is_new:
            return self._take_new_fault(event, cycle, is_long) or announced
        is_notable = (step == 0 or event.error is not None) and self._retention.keeps_first_steps
        if self._incident is not None or is_notable or (taken and self._retention.keeps_harmful):
            self._retention.write_window()
            if event.graph is not None or event_is_bad or event.end > self._flushed + _FLUSH_SECONDS:
                self._flush()
        if nears_limit and self._retention.keeps_harmless:
            self._dump.name_variables(self._framework.variable_names())
            self._write_history()
            announced |= self._review(Trigger.EAGER_OP)
        elif cycle >= max(_FIRST_HISTORY_CYCLE, 4 * self._history_cycle) and self._retention.keeps_harmful:
            self._write_history()
            self._flush()
        monitor, retention = self._monitor, self._retention
        if (monitor.has_new_sign and retention.keeps_harmful) or (
            monitor.is_stale_on_disk and retention.keeps_first_steps
        ):
            monitor.write(self._dump, is_over=False)
            self._flush()
            self._tell_symptoms()
        return announced

    @property
    def _is_aftermath(self) -> bool:
        return self._fault_source in self._failed

    def _take_new_fault(self, event: Event, cycle: int, is_long: bool) -> bool:
        if self._incident is None:
            earlier = set(self._diagnosis.harms)
            has_room = self._retention.keeps_harmful or not self._diagnosis.has_announced
            self._incident = _Incident(cycle, cycle, self._dump.time, self._retention.keeps_harmless, has_room, earlier)
            self._retention.begin_tentative()
        incident, model = self._incident, self._positions.latest_model
        incident.last_cycle = max(incident.last_cycle, cycle + _CYCLES_AFTER_FAULT)
        if model is not None:
            incident.models.add(model)
        self._retention.write_window()
        self._flush()
        self._track_results(event)
        if event.fetches is not None:
            return self._review(Trigger.LONG_SERIES if is_long else Trigger.RESULT_FINAL)
        if is_long or event.function is not None:
            return self._review(Trigger.LONG_SERIES if is_long else Trigger.CALL)
        # An eager step is diagnosed at its end, and at its first bad write, since a diagnosis takes a while.
        # A metric's does not count: the weights may be next.
        kind = self._framework.dialect.op_kind(event.op_type or "")
        touches_variable = kind.variables_written > 0 or kind.role is Role.READ
        self._is_review_due |= touches_variable and not (self._is_aftermath or event.site.in_metric)
        return False

    def _track_results(self, event: Event) -> None:
        if event.site.in_gradient or len(self._unconsumed) >= _UNCONSUMED_TENSORS_KEPT:
            return
        for output, tensor in zip(event.outputs, event.tensors, strict=False):
            if is_bad(output.health):
                self._unconsumed[output.tensor_id] = weakref.ref(tensor, self._note_freed)

    def _note_freed(self, reference: weakref.ref[object]) -> None:
        self._freed = not self._is_aftermath

    def _end_incident(self, incident: _Incident) -> bool:
        last_cycle = incident.last_cycle
        announced = self._review(Trigger.STEP_OVER if self._steps.has_steps else Trigger.EAGER_OP)
        if incident.last_cycle == last_cycle:
            self._incident = None
            is_kept = incident.has_room or (
                incident.has_room_for_harm and bool(self._diagnosis.harms.keys() - incident.earlier_harms)
            )
            self._retention.end_tentative(keep=is_kept)
            if not is_kept:
                self._rows_written.clear()
                self._monitor.forget_written()
                for finding in self._diagnosis.settled_harms(incident.earlier_harms):
                    kept = KeptFinding(incident.time, sorted(incident.models), msgspec.json.encode(finding))
                    self._dump.annotate(kept)
            self._flush()
        return announced

    def _review(self, trigger: Trigger) -> bool:
        self._flush()
        if harms := self._diagnosis.new_harms():
            if (incident := self._incident) is not None:
                incident.first_cycle, incident.last_cycle = self._steps.cycle, self._steps.cycle + _CYCLES_AFTER_HARM
            self._write_history()  # Now, while it still has every recent step.
            self._write_evidence(harms)
            self._flush()
            self._diagnosis.new_harms()
        announced = self._diagnosis.announce(trigger, is_aftermath=self._is_aftermath)
        if announced:
            self._failed.add(self._fault_source)
        return announced

    def _write_evidence(self, harms: list[Finding]) -> None:
        self._dump.name_variables(self._framework.variable_names())
        if (metrics := self._framework.metric_variables()).by_handle_id:
            self._dump.annotate(metrics)
        self._dump.write_inputs(self._inputs.records(harms))

    def _write_history(self, *, is_over: bool = False) -> None:
        self._history_cycle = self._steps.cycle
        self._dump.write_history(self._series_to_write())
        self._monitor.write(self._dump, is_over=is_over)

    def _tell_symptoms(self) -> None:
        if self._monitor.has_new_sign:
            self._monitor.has_new_sign = False
            self._flush()
            self._diagnosis.tell_symptoms()

    def _series_to_write(self) -> Iterator[Series[Any]]:
        """Those that have grown. That of the eager ops comes first, and the latest last."""
        every = list(self._history.all_series())
        for number, series in enumerate(every):
            is_needed = not 0 < number < len(every) - _SERIES_ALWAYS_KEPT or self._retention.keeps_first_steps
            extent = [(row.first_step, row.peaks.tobytes(), row.bad_steps.tobytes()) for row in series.rows()[-2:]]
            if is_needed and self._rows_written.get(series) != (digest := hash(tuple(extent))):
                self._rows_written[series] = digest
                yield series

    def _flush(self) -> None:
        self._dump.name_variables(self._framework.known_variable_names())
        self._dump.flush()
        self._flushed = time.time()

    def _write_last_steps(self, pauses: int) -> None:
        self._retention.write_window()
        # A program may pause after every step, so not each pause can have a history of its own.
        if pauses <= _PAUSES_WITH_HISTORY or self._steps.cycle > 1.25 * self._history_cycle:
            self._write_history(is_over=True)

    def _end_cell(self) -> None:
        if self._retention.keeps_harmful if self._diagnosis.has_announced else self._retention.keeps_first_steps:
            self._write_last_steps(self._cells_ended + 1)
        self._dump.annotate(Heartbeat(self._positions.last_step))
        self._flush()
        if self._occurrences.has_seen_any:
            self._review(Trigger.STEP_OVER)
        self._tell_symptoms()
        self._diagnosis.end_cell()
        self._cells_ended, self._is_cell_idle = self._cells_ended + 1, True

    def _finish(self) -> None:
        if self._retention.keeps_harmful:
            self._write_last_steps(self._stops)
        if self._incident is not None:  # Its step may have been the last, and not reviewed.
            self._flush()
            if harms := self._diagnosis.new_harms():
                self._write_evidence(harms)
        self._dump.annotate(Heartbeat(self._positions.last_step))
        self._dump.annotate(End(time.time()))
        self._flush()
        if self._occurrences.has_seen_any and not (self._diagnosis.has_announced and self._incident is None):
            self._diagnosis.new_harms()
            self._diagnosis.announce(Trigger.END, is_aftermath=self._is_aftermath)
        self._tell_symptoms()
