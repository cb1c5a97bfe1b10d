"""Guards a training loop that has no step function.

There is nothing that could be called again, so the loop is recorded as it goes, in memory. Its losses and variables
are checked as those of any step are, and the recording is looked at only if one of them is bad.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....diagnosis.results import Finding
from ....dialects.tensorflow import op_kinds
from ....formats.health import NAN
from ....formats.progress_records import Position, Stage
from ...core.events import Event, Listener
from ...core.notices import explaining_wait, reason_of
from ...core.recent_inputs import RecentInputs
from ...guard.errors import NonFiniteError
from ...guard.event_buffer import EventBuffer
from ...guard.failure_report import FailureReport, Outcome
from ...guard.guard_run import cannot_check
from ...guard.interface import BadValues, Batch, CheckResult, Values, bad_values_in
from ...guard.step_guard import Settings
from ...guard.training_watch import TrainingWatch
from .. import hooks, inputs, internals
from ..call_sites import current_site
from ..internals import Function, tf
from . import unsupported, variable_tracking
from .adapter import TensorFlowAdapter, run_in

_INPUTS_KEPT = 2000


@dataclass
class _LoopStep:
    """What is known of the step that is under way."""

    before: Values | None = None
    opening: set[Hashable] = field(default_factory=set)  # What ran before its first gradient or update.
    done: set[Hashable] = field(default_factory=set)  # Its tapes, calls and updates.
    losses: list[Any] = field(default_factory=list)
    inputs: dict[int, Any] = field(default_factory=dict)  # What the forward pass took, and did not make.
    made: set[int] = field(default_factory=set)
    variables: set[int] = field(default_factory=set)
    has_call: bool = False
    has_gradient: bool = False
    has_update: bool = False
    is_skipped: bool = False

    @property
    def has_trained(self) -> bool:
        return self.has_gradient or self.has_update


class EagerLoop(Listener):
    """Of one thread."""

    def __init__(self, folder: str, settings: Settings, on_stop: Callable[[], None]) -> None:
        self._folder, self._settings, self._on_stop = folder, settings, on_stop
        self._is_listening = self._has_failed = self.is_training = False
        self._reset()

    def _reset(self) -> None:
        self._adapter = TensorFlowAdapter(self._settings)
        self.state, self._reaction, self._buffer = self._adapter.state, self._settings.reaction(), EventBuffer()
        self._step, self._done_before, self._number = _LoopStep(), set[Hashable](), 0
        self._first_steps: dict[int, int] = {}  # In which each variable was used.
        self._tolerated: BadValues = set()
        self._training: tuple[int, TrainingWatch] | None = None  # With its first step.
        self._knows_variables, self._inputs = False, RecentInputs(inputs)

    def listen(self) -> None:
        """Before training too, since a loop's first step is known to be one only when it is partly over."""
        if not self._is_listening and not self._has_failed:
            self._is_listening = True
            hooks.attach(self)

    def start(self, just_updated: Any = None) -> None:
        if not self.is_training and not self._has_failed:
            self._shielded(lambda: self._start(just_updated))

    def pause(self) -> None:
        """A step with a guard of its own follows, or the program ends."""
        try:
            if self.is_training:
                self._shielded(self._end_step)
        finally:
            self._stop_listening()

    def takes_call(self, function: Function) -> bool:
        """Whether it belongs to the step that is under way, as one that applies its gradients does."""
        return self.is_training and self._step.has_gradient and function.graph.name not in self._step.done

    def on_tape(self) -> None:
        self.start()
        if self.is_training:
            site = current_site()
            if self._step.has_trained and site in self._step.done:
                self._shielded(self._end_step)
            self._step.done.add(site)

    def on_gradient(self, targets: Sequence[Any]) -> None:
        if self.is_training:
            self._step.has_gradient = True
            self._step.losses += targets

    def hear(self, event: Event) -> None:
        self._shielded(lambda: self._take(event))

    def fail(self, error: Exception) -> None:
        self._disable(cannot_check(f"an eager loop, after a fault of its own ({reason_of(error)})"))

    def abandon(self) -> None:
        self._has_failed, self._is_listening, self.is_training = True, False, False

    def _shielded(self, action: Callable[[], None]) -> None:
        try:
            with hooks.heard_only_by(), internals.without_tape():
                action()
        except NonFiniteError:
            raise
        except Exception as error:
            self.fail(error)

    def _disable(self, obstacle: str) -> None:
        self._has_failed = True
        self._stop_listening()
        run_in(self._folder).say_unguarded(obstacle)

    def _stop_listening(self) -> None:
        if self._is_listening:
            self._is_listening = self.is_training = False
            hooks.detach(self)
            self._step = _LoopStep()
            self.state.release()
            if not self._number:
                self._buffer = EventBuffer()

    def _start(self, just_updated: Any) -> None:
        if obstacle := unsupported.among_workers() or unsupported.obstacle_in(tf.distribute.get_strategy()):
            self._disable(obstacle)
            return
        self.listen()
        self.is_training = True
        if just_updated is not None:
            self.state.adopt(just_updated, True, just_updated=True)
        if not self._knows_variables:
            self._knows_variables = True
            self.state.expect_eager_writes()
        self._step.before = self._snapshot()

    def _snapshot(self) -> Values | None:
        self.state.changes_from_outside()
        self.state.first_values = {}
        return self.state.snapshot() if self.state.fits else None

    def _take(self, event: Event) -> None:
        written = event.input_ids[: op_kinds.variables_written(event.op_type or "")]
        key: Hashable = event.function or (event.op_type, event.site, *written)
        is_update = self.is_training and not event.taped and self._updates(event, written, key)
        if self._step.has_trained and self._begins_step(event, key, is_update):
            self._end_step()
        own = self._step
        self._buffer.add(event, self._number)
        self._inputs.hear(event, self._number, event.is_bad)
        own.has_update |= is_update
        if not own.has_trained and not event.site.in_optimizer and event.op_type is not None:
            if len(own.opening) > _INPUTS_KEPT and not self.is_training:
                own.opening.clear()
            own.opening.add(key)
            own.has_call |= event.function is not None
            if event.taped or event.function is not None:
                self._note_inputs(event)
        if not self.is_training:
            return
        used = self.state.variables.keys() & event.input_ids
        own.variables |= used
        for variable in used:
            self._first_steps.setdefault(variable, self._number)
        if is_update or event.function is not None:
            own.done.add(key)
        may_write = bool(written) or (event.function is not None and not self.state.written.isdisjoint(used))
        if own.is_skipped and may_write and (is_update or event.is_bad):
            self._go_back(used)
        elif may_write and event.is_bad and not event.taped:
            self._check_step()

    def _updates(self, event: Event, written: Sequence[int], key: Hashable) -> bool:
        """Unlike the assignment that gives a variable its first value, or loads one."""
        if not written:
            return event.function is not None and (event.site.in_optimizer or self._step.has_gradient)
        if not op_kinds.only_stores(event.op_type or "") or key in self._done_before:
            return True
        own = self._step
        return (own.has_gradient and not self._number and written[0] in self._first_steps) or key in own.opening

    def _begins_step(self, event: Event, key: Hashable, is_update: bool) -> bool:
        own = self._step
        if own.has_gradient:
            return key in own.opening
        # The ops of a loop over the variables repeat within one step, but a call that gave the gradients does not.
        is_telling = event.function is not None or not own.has_call
        return (is_telling and key in own.opening) or (is_update and event.function is None and key in own.done)

    def _note_inputs(self, event: Event) -> None:
        own = self._step
        if not self.is_training and event.function is not None:  # Only the latest call can be the first step's.
            own.inputs, own.made = {}, set()
        for key, tensor in zip(event.input_ids, event.input_tensors, strict=False):
            if key not in own.made and tensor.shape.rank and len(own.inputs) < _INPUTS_KEPT:
                own.inputs[key] = tensor
        own.made.update(output.tensor_id for output in event.outputs)

    def _end_step(self) -> None:
        own = self._step
        if own.has_trained and not own.is_skipped:
            self._check_step()
        if own.has_trained and self._step is own:
            run_in(self._folder).count(1, trains=self._is_training_step, tolerated=bool(self._tolerated))
            self._number, self._done_before = self._number + 1, own.done
            self._buffer.begin(self._number)
            own.before = None
            self._step = _LoopStep(self._snapshot())

    @property
    def _is_training_step(self) -> bool:
        return self._step.has_gradient or self.state.trains

    def _check_step(self) -> None:
        for error in variable_tracking.faults:
            raise error
        tolerated = self._tolerated | bad_values_in("variable", self.state.initially_bad)
        checked = self._adapter.check(self._step.losses)
        if bad := checked.bad - tolerated:
            with explaining_wait("The guard is looking into NaN or Inf in the last step."):
                self._investigate(bad, tolerated)
        else:
            self._adapter.accept_check()
            if self._step.losses:
                self._follow_training(checked)

    def _follow_training(self, checked: CheckResult) -> None:
        since = self._first_step_of_model()
        if self._training is None or self._training[0] != since:
            self._training = since, TrainingWatch(self._adapter, self._folder)
        with hooks.heard_only_by():
            self._training[1].add(Position(training_step=self._number - since), 1, checked, self._step.losses[:1])

    def _first_step_of_model(self) -> int:
        """The steps before it were an earlier model's."""
        return min((self._first_steps.get(key, 0) for key in self._step.variables), default=0)

    def _investigate(self, bad: BadValues, tolerated: BadValues) -> None:
        own, state = self._step, self.state
        before = state.completed(own.before)
        with FailureReport(self._adapter, self._folder, self._settings.disk_limit) as report:
            since = self._first_step_of_model()
            stage: Stage | None = "training" if self._is_training_step else None
            report.blame(self._number, Position(training_step=self._number - since, stage=stage), bad)
            with hooks.heard_only_by(self._buffer):  # What a write made shows only when it is read.
                state.read(report.spoiled)
            findings = report.diagnose(self._buffer, self._inputs).findings
            finding = next((one for one in findings if one.harmful and self._explains(one, bad)), None)
            spoils = any(one.kind == NAN and one.place == "variable" for one in bad)
            if finding is None and not spoils:
                self._tolerated |= bad
                return
            report.record.reproduced, report.record.was_replayed = finding is not None, False
            batch = self._batch(before or state.read())
            if finding is not None and finding.phase == "input":
                report.blame_batch(batch)
            report.save_batch(batch)
            final, is_good = state.snapshot(), False
            try:
                state.assign(before or {})
                is_good = before is not None and not self._adapter.check().bad - tolerated
                report.locate(own.variables)
                report.save_weights(before or {} if is_good else {})
            finally:
                state.assign(final)
            outcome = report.conclude()
        self._react(outcome, before if is_good else None)

    def _explains(self, finding: Finding, bad: BadValues) -> bool:
        """The recording also holds what the program did before, and values that this step has yet to use."""
        has_bad_loss = any(one.place == "result" for one in bad)
        return bool(finding.variables) or (has_bad_loss and finding.last_step == self._number)

    def _react(self, outcome: Outcome, good: Values | None) -> None:
        own, reaction = self._step, self._reaction
        if not (reaction.may_skip and good is not None):  # What follows is another model, if anything.
            self._stop_listening()
            self._reset()
        if reaction.to(outcome, can_go_back=good is not None):
            own.before, own.is_skipped, self._buffer = good, True, EventBuffer()
            self._go_back(own.variables & self.state.written)
        else:
            self._on_stop()

    def _go_back(self, keys: set[int]) -> None:
        """The rest of a skipped step still runs, so each of its updates is undone as it comes."""
        before = {**self.state.first_values, **(self._step.before or {})}
        self.state.assign({key: before[key] for key in keys if key in before})

    def _batch(self, variables: Values) -> Batch:
        """The inputs that have as many rows as the first one of floats. A variable's value can look like one."""

        def is_variable(tensor: Any) -> bool:
            alike = (one for one in variables.values() if (one.shape, one.dtype) == (tensor.shape, tensor.dtype))
            return any(np.array_equal(one, tensor) for one in alike)

        inputs = [one for one in self._step.inputs.values() if one.dtype.is_numpy_compatible and not is_variable(one)]
        first = next((one for one in inputs if one.dtype.is_floating), inputs[0] if inputs else None)
        rows = [one for one in inputs if first is not None and one.shape[0] == first.shape[0]]
        return {f"input_{number}": tensor for number, tensor in enumerate(rows)}
