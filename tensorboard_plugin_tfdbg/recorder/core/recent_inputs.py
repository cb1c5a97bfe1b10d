"""Holds on to the last batches. They are looked at only if a step fails, so a healthy step pays next to nothing."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import cachetools

from ...diagnosis.results import Finding
from ...dialects.kinds import Role
from ...formats.input_records import LearningRate, StepInputs
from ...store.index.columns import Array
from .events import Event
from .framework import Inputs
from .input_anomalies import anomalies_in, range_of
from .notices import reason_of, warn_once
from .program_names import names_of_data
from .step_tracker import key_of

_MOST_BYTES, _MOST_BATCHES, _MOST_INPUTS = 32 << 20, 128, 64
_MOST_DERIVED, _MOST_SCALARS, _ASSIGNMENTS_KEPT = 100_000, 256, 32
# A schedule is asked for its rate so many steps before the failure.
_STEPS_BACK = (*range(48), *(round(48 * 1.25**power) for power in range(60)))
_STEPS_WRITTEN = 3
_EAGER = "eager"


@dataclass(eq=False, slots=True)
class _Batch:
    series: Hashable
    step: int
    number: int  # Orders batches and assignments.
    handle_ids: Collection[int]  # Other tensors' may be among them.
    tensors: dict[str, Any] = field(default_factory=dict)
    size_in_bytes: int = 0
    is_bad: bool = False
    count: int = 1  # Of the steps that its call took.


class RecentInputs:
    def __init__(self, inputs: Inputs, *, uses_program_names: bool = False) -> None:
        """The guard does not, since a finding must name the batch's parts as its saved file does."""
        self._inputs, self._uses_program_names = inputs, uses_program_names
        self._batches: deque[_Batch] = deque()
        self._size_in_bytes = 0
        self._numbers = itertools.count()
        self._eager: _Batch | None = None
        self._derived: tuple[set[int], set[int]] = set(), set()  # From variables, so no data. The older ones first.
        self._assignments = cachetools.LRUCache[int, deque[tuple[int, Any]]](_MOST_SCALARS)

    def hear(self, event: Event, step: int, is_bad: bool) -> None:
        """Data is what a call, or an eager op under a tape, takes without its having come from a variable."""
        if event.moment is not None and event.graph is None:  # Its recorder says what is data.
            if event.batch is not None and event.taped:
                self._add_to_eager_step(step, [event.batch])
            if is_bad and self._eager is not None and self._eager.step == step:
                self._eager.is_bad = True
            return
        older, derived = self._derived
        given = [
            key not in derived and key not in older for key in event.input_ids[: len(event.argument_names) or None]
        ]
        if event.function is None:
            kind = self._inputs.dialect.op_kind(event.op_type or "")
            is_derived = event.taped or kind.role is Role.READ or not all(given)
            if kind.only_stores and len(event.input_tensors) == 2 and not event.site.in_metric:
                self.note_assignment(event.input_ids[0], event.input_tensors[1])
        else:
            is_derived = event.taped or event.model is not None or not all(given)
        if event.taped and not event.site.in_gradient:
            self._add_to_eager_step(step, list(itertools.compress(event.input_tensors, given)))
        elif event.argument_names and not (event.site.in_gradient or event.site.in_optimizer):
            named = itertools.compress(zip(event.argument_names, event.input_tensors, strict=False), given)
            self.add(dict(named), step, key_of(event), event.input_ids, is_bad).count = event.steps_taken
        if is_bad and self._eager is not None and self._eager.step == step:
            self._eager.is_bad = True
        if is_derived:
            derived.update([output.tensor_id for output in event.outputs])
            if len(derived) > _MOST_DERIVED:
                self._derived = derived, set()

    def add(
        self,
        tensors: Mapping[str, Any],
        step: int,
        series: Hashable = None,
        handle_ids: Collection[int] = (),
        is_bad: bool = False,
    ) -> _Batch:
        batch = _Batch(series, step, next(self._numbers), handle_ids, is_bad=is_bad)
        self._batches.append(batch)
        self._hold(batch, tensors)
        return batch

    def note_assignment(self, handle_id: int, value: Any) -> None:
        """The variable may be a learning rate."""
        if not len(getattr(value, "shape", ())):
            history = self._assignments.setdefault(handle_id, deque(maxlen=_ASSIGNMENTS_KEPT))
            history.append((next(self._numbers), value))

    def records(self, findings: Iterable[Finding]) -> list[StepInputs]:
        """For the steps of the harmful ones."""
        steps = dict.fromkeys(one.step for one in findings if one.harmful and one.step is not None)
        return list(filter(None, map(self.record_of, list(steps)[:_STEPS_WRITTEN])))

    def record_of(self, step: int) -> StepInputs | None:
        """Without it there is still a verdict, so a failure is only told."""
        try:
            return self._record(step)
        except Exception as error:
            warn_once("inputs", f"The last batches could not be looked at ({reason_of(error)}).")
            return None

    def _record(self, step: int) -> StepInputs | None:
        """Of the step with that count that went bad, or else of the latest."""
        fitting = [batch for batch in reversed(self._batches) if batch.step <= step < batch.step + batch.count]
        failing = max(fitting, key=lambda batch: batch.is_bad, default=None)
        if failing is None:
            return None
        series = [batch for batch in self._batches if batch.series == failing.series]
        by_input: dict[str, dict[int, Array]] = {name: {} for name in self._arrays(failing)}
        for batch in (one for one in series if one.step <= step and one.number <= failing.number):
            for name, array in self._arrays(batch).items():
                by_input.get(name, {})[step if batch is failing else batch.step] = array
        if self._uses_program_names and failing.series == _EAGER:
            names = names_of_data(failing.tensors)
            by_input = {names[name]: arrays for name, arrays in by_input.items()}
        return StepInputs(
            time=0,
            step=step,
            first_step=min(itertools.chain(*by_input.values()), default=step),
            ranges=tuple(range_of(name, arrays) for name, arrays in by_input.items()),
            anomalies=tuple(one for name, arrays in by_input.items() for one in anomalies_in(name, arrays)),
            rate=self._rate(step, failing, series),
        )

    def _add_to_eager_step(self, step: int, tensors: list[Any]) -> None:
        batch = self._eager
        if batch is None or batch.step != step:
            batch = self._eager = self.add({}, step, _EAGER)
        for tensor in tensors:
            if len(tensor.shape) and not any(tensor is held for held in batch.tensors.values()):
                self._hold(batch, {f"input_{len(batch.tensors)}": tensor})

    def _hold(self, batch: _Batch, tensors: Mapping[str, Any]) -> None:
        """One that is too large is kept only if its step has failed, and until the next."""
        for name, tensor in tensors.items():
            size = self._inputs.size_in_bytes(tensor)
            fits = batch.is_bad or batch.size_in_bytes + (size or 0) <= _MOST_BYTES
            if size is not None and fits and len(batch.tensors) < _MOST_INPUTS and self._batches[-1] is batch:
                batch.tensors[name] = tensor
                batch.size_in_bytes += size
                self._size_in_bytes += size
        while len(self._batches) > (1 if self._size_in_bytes > _MOST_BYTES else _MOST_BATCHES):
            self._size_in_bytes -= self._batches.popleft().size_in_bytes

    def _arrays(self, batch: _Batch) -> dict[str, Array]:
        arrays = {name: self._inputs.as_array(tensor) for name, tensor in batch.tensors.items()}
        if batch.series != _EAGER:
            return arrays
        # Eager ops also take shapes, axes and tables. Those rarely have as many rows as the first input of floats.
        rows = next((len(array) for array in arrays.values() if array.dtype.kind == "f"), None)
        return {name: array for name, array in arrays.items() if rows in (None, len(array))}

    def _rate(self, step: int, failing: _Batch, series: list[_Batch]) -> LearningRate | None:
        source = self._inputs.rate_source(failing.handle_ids)
        if source is None:
            return None
        by_step, taken_since = dict[int, float](), series[-1].step + series[-1].count - step
        if source.schedule is not None:
            steps = (back for back in _STEPS_BACK if back <= step)
            by_step = {step - back: source.schedule(back + taken_since) for back in steps}
        for number, value in self._assignments.get(source.handle_id or 0, ()):
            if number < failing.number:
                since = next(batch.step for batch in series if batch.number > number)
                by_step[since] = float(self._inputs.as_array(value))
        return LearningRate(by_step=tuple(sorted(by_step.items())) or ((0, source.rate),), default=source.default)
