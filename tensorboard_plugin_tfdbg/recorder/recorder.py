"""Decides which events are written: first steps, the window around anything new and bad, and the last steps."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable

from ..diagnosis import op_kinds
from ..formats.annotations import End, Gap, Header
from ..formats.messages import Mode
from . import hooks, provenance
from .events import Event, Listener, is_bad
from .history import History
from .judge import Judge, Moment
from .novelty import Novelty
from .output.dump import Dump
from .output.folders import report_failure
from .steps import StepCounter
from .window import Window

# Once the dump is this large, first steps are no longer kept, and then harmless windows neither.
_BYTES_FOR_FIRST_STEPS, _BYTES_FOR_HARMLESS = 12_000_000, 16_000_000
_BYTES_FOR_FURTHER_HARM = 28_000_000
_CYCLES_AFTER_NEWS, _CYCLES_AFTER_HARM = 1, 3
_FIRST_HISTORY_CYCLE = 256  # It is written again each time the run has grown fourfold.
_STOPS_WITH_HISTORY = 3
_FLUSH_SECONDS = 0.5
_LOOSE_TENSORS_KEPT = 1000


class Recorder(Listener):
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.on_harm: Callable[[], None] | None = None
        self.is_on = self.has_failed = False
        self._lock = threading.RLock()
        self._steps, self._history, self._novelty = StepCounter(), History(), Novelty()
        self._watch_until: int | None = None  # The last cycle to be written because of news.
        self._keeps_window = self._awaits_write = False
        # Bad results that were news, and that no op has taken yet. What takes them tells whether they are harmless.
        self._loose: dict[int, weakref.ref[object]] = {}
        self._freed = False
        self._history_cycle, self._flushed, self._stops = 0, 0.0, 0
        try:
            self._dump = Dump(folder, Header(), Mode.FULL_HEALTH)
        except OSError as error:
            self.has_failed = True
            report_failure(folder, error)
            return
        self._window, self._judge = Window(self._dump), Judge(self._dump.location, folder)

    @property
    def can_resume(self) -> bool:
        """After harm the program has likely been changed, so what follows is another run."""
        return not self.has_failed and not self._judge.has_announced and self._dump.exists

    def start(self) -> None:
        with self._lock:
            if self.has_failed or self.is_on:
                return
            self.is_on = True
            if self._stops:
                self._guarded(lambda: self._dump.annotate(Gap("paused", time.time())))
        if self.is_on:
            hooks.attach(self, everywhere=True)

    def stop(self) -> None:
        if self.is_on:
            hooks.collect_from_pipelines()
        with self._lock:
            if self.is_on:
                self.is_on, self._stops = False, self._stops + 1
                hooks.detach(self)
                self._guarded(self._finish)

    def hear(self, event: Event) -> None:
        with self._lock:
            announced = self.is_on and self._guarded(lambda: self._take(event))
        if announced and self.on_harm:
            self.on_harm()

    def fail(self, error: Exception) -> None:
        with self._lock:
            if not self.has_failed:
                self.is_on, self.has_failed = False, True
                hooks.detach(self)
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
        """True if the first harm has just been announced."""
        step, announced = self._steps.step_of(event), False
        cycle = self._steps.cycle
        if self._watch_until is not None and cycle > self._watch_until:
            announced = self._end_watch()
        if self._freed:
            self._freed = False
            announced |= self._review(Moment.RESULT_FINAL)
        nears_limit = self._history.add(event, step, cycle)
        self._window.add(event, step, cycle)
        if event.function is None:  # A call knows only TensorFlow's short names. Better ones are sought when needed.
            self._dump.name_variables(event.variable_names or {})
        takes_loose = self._loose and [self._loose.pop(key) for key in event.input_ids if key in self._loose]

        if event.is_bad:
            is_long = self._novelty.ends_long_series(event, cycle)
            is_long &= self._watch_until is None and not self._judge.has_announced
            if self._novelty.is_new(event) or is_long:
                return self._take_news(event, cycle, is_long) or announced
        is_notable = (step == 0 or event.error is not None) and self._dump.size < _BYTES_FOR_FIRST_STEPS
        if self._watch_until is not None or takes_loose or is_notable:
            self._window.write()
            if event.graph is not None or event.is_bad or event.end > self._flushed + _FLUSH_SECONDS:
                self._flush()
        if nears_limit and self._dump.size < _BYTES_FOR_HARMLESS:
            self._dump.name_variables(provenance.names_of_live_variables())
            self._write_history()
            announced |= self._review(Moment.EAGER_OP)
        elif cycle >= max(_FIRST_HISTORY_CYCLE, 4 * self._history_cycle):
            self._write_history()
            self._flush()
        return announced

    def _take_news(self, event: Event, cycle: int, is_long: bool) -> bool:
        if self._judge.has_announced and self._dump.size > _BYTES_FOR_FURTHER_HARM:
            return False
        if self._watch_until is None:
            self._keeps_window, self._awaits_write = self._dump.size < _BYTES_FOR_HARMLESS, True
            self._window.begin_tentative()
        self._watch_until = max(self._watch_until or 0, cycle + _CYCLES_AFTER_NEWS)
        self._window.write()
        self._flush()
        self._track_results(event)
        if event.fetches is not None:
            return self._review(Moment.LONG_SERIES if is_long else Moment.RESULT_FINAL)
        if is_long or event.function is not None:
            return self._review(Moment.LONG_SERIES if is_long else Moment.CALL)
        # An eager step is judged at its end, and at its first bad write, since judging takes a while.
        touches_variable = op_kinds.variables_written(event.op_type or "") or event.op_type in op_kinds.READS
        return bool(touches_variable) and self._awaits_write and self._review_write()

    def _review_write(self) -> bool:
        announced = self._review(Moment.EAGER_OP)
        self._awaits_write = not self._judge.has_announced
        return announced

    def _track_results(self, event: Event) -> None:
        if event.site.in_gradient or len(self._loose) >= _LOOSE_TENSORS_KEPT:
            return
        for output, tensor in zip(event.outputs, event.tensors, strict=True):
            if is_bad(output.health):
                self._loose[output.tensor_id] = weakref.ref(tensor, self._note_freed)

    def _note_freed(self, reference: weakref.ref[object]) -> None:
        self._freed = not self._judge.has_announced

    def _end_watch(self) -> bool:
        watched_until = self._watch_until
        announced = self._review(Moment.STEP_OVER if self._steps.has_steps else Moment.EAGER_OP)
        if self._watch_until == watched_until:
            self._watch_until = None
            self._window.end_tentative(keep=self._keeps_window)
            self._flush()
        return announced

    def _review(self, moment: Moment) -> bool:
        self._flush()
        if self._judge.finds_new_harm():
            self._keeps_window = True
            if self._watch_until is not None:
                self._watch_until = self._steps.cycle + _CYCLES_AFTER_HARM
            self._dump.name_variables(provenance.names_of_live_variables())
            self._write_history()  # Now, while it still has every recent step.
            self._flush()
            self._judge.finds_new_harm()
        return self._judge.announce(moment)

    def _write_history(self) -> None:
        self._history_cycle = self._steps.cycle
        self._dump.write_history(self._history.all_series())

    def _flush(self) -> None:
        self._dump.flush()
        self._flushed = time.time()

    def _finish(self) -> None:
        has_room = self._dump.size < _BYTES_FOR_FURTHER_HARM
        if has_room:
            self._window.write()
        # A program may turn recording off after every step, so not each stop can have a history of its own.
        if has_room and (self._stops <= _STOPS_WITH_HISTORY or self._steps.cycle > 1.25 * self._history_cycle):
            self._write_history()
        self._dump.annotate(End(time.time()))
        self._flush()
        if self._novelty.has_seen_any and not self._judge.has_announced:
            self._judge.finds_new_harm()
            self._judge.announce(Moment.END)
