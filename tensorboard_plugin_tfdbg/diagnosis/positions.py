"""Where in the training an event was: as our recorder stated it, or else as far as the events themselves tell."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np
from msgspec.structs import replace

from ..formats.progress import Position, Stage
from ..store.calls import NO_EXECUTION, NO_STEP
from ..store.columns import Array, picked
from ..store.graphs import Op
from ..store.refs import ExecutionRef, Ref
from ..store.stacks import KERAS_STAGES
from . import op_kinds
from .leaves import writes_that_ran
from .navigator import Navigator

_KINDS_OF_RUNS = 200  # Of a session. Each has to be looked into.


class Positions:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator, self._recording = navigator, navigator.recording
        self._progress = navigator.recording.annotations.progress

    def of(self, ref: Ref | None, onward: Iterable[Ref]) -> tuple[Position, int | None]:
        """With the id of its model. Data belongs to the stage and the model that it goes on to."""
        if ref is None:
            return Position(), None
        navigator, progress = self._navigator, self._progress
        step, stated = navigator.step(ref), progress.at(navigator.time(ref))
        if stated is None:
            return self._inferred(ref, step), None
        position = self._within_call(stated.position, ref, step)
        later = (progress.at(navigator.time(hop)) for hop in onward if navigator.time(hop) > navigator.time(ref))
        taker = (
            stated if stated.model_id is not None else next((o for o in later if o and o.model_id is not None), None)
        )
        if taker is not None and taker is not stated:
            is_same_step = taker.position.training_step == stated.position.training_step
            position = taker.position if is_same_step else replace(position, model=taker.position.model)
        if not progress.trained:
            stage = None if position.stage == "training" else position.stage
            position = replace(position, training_step=self._without_training(ref, step), stage=stage)
        return position, taker.model_id if taker else None

    def _within_call(self, first: Position, ref: Ref, step: int | None) -> Position:
        """One call may hold several steps."""
        call = self._navigator.call(ref)
        first_step = NO_STEP if call is None else int(self._recording.calls.step[call])
        offset = 0 if first_step == NO_STEP or step is None else max(0, step - first_step)
        counts = ("batch", "training_step", "iteration") if first.stage == "training" else ("batch",)
        return replace(first, **{name: at + offset for name in counts if (at := getattr(first, name)) is not None})

    def _without_training(self, ref: Ref, step: int | None) -> int | None:
        return 0 if self._navigator.stack(ref).sets_weights else step

    def _inferred(self, ref: Ref, step: int | None) -> Position:
        recording, call = self._recording, self._navigator.call(ref)
        execution = NO_EXECUTION if call is None else int(recording.calls.execution[call])
        caller = self._navigator.stack(ref if execution == NO_EXECUTION else ExecutionRef(execution))
        stage: Stage | None = caller.keras_stage
        if step is None or self._training_calls is None:
            return Position(stage=stage)
        if not self._training_calls and not recording.has_eager_steps:
            return Position(training_step=self._without_training(ref, step), stage=stage)
        time = self._navigator.time(ref) if call is None else float(recording.calls.time[call])
        is_whole_step = any(call in calls for calls in self._training_calls) if call is not None else False
        counts = [self._steps_before(calls, time, step if call in calls else None) for calls in self._training_calls]
        if recording.has_eager_steps:
            is_in_loop = call is None and stage in (None, "training")
            counts.append(step if is_in_loop and not is_whole_step else self._eager_steps_before(time))
        # Steps that were left out can be counted only where one function's own count spans them.
        has_gaps = recording.is_windowed and len(counts) > 1
        total = None if has_gaps or None in counts else sum(filter(None, counts))
        return Position(training_step=total, stage=stage or ("training" if is_whole_step else None))

    def _steps_before(self, calls: Array, time: float, own_step: int | None) -> int | None:
        """Those of one function. `own_step` is that of its call at `time`. Its count begins anew with each model."""
        recording = self._recording
        earlier = calls[recording.calls.time[calls] < time]
        if not recording.annotations:  # Every call is there.
            return len(earlier)
        steps = recording.calls.step[earlier]
        if own_step is None and len(earlier):
            later = calls[len(earlier) :][:1]
            if len(later) and recording.calls.step[later[0]] > steps[-1] + 1 and recording.is_windowed:
                return None
            traces = recording.calls.traces(int(earlier[-1]))
            last = recording.trace_step(int(traces[-1])) if len(traces) else None
            own_step = max(int(steps[-1]), last or 0) + 1
        if (steps < 0).any():
            return None
        steps = np.append(steps, own_step or 0)
        return int(steps[-1] + (steps[:-1][np.diff(steps) <= 0] + 1).sum())

    def _eager_steps_before(self, time: float) -> int | None:
        executions = self._recording.executions
        stacks = [
            n for n in np.unique(executions.stack).tolist() if self._recording.stacks[n].gradient_depth is not None
        ]
        gradients = np.flatnonzero(np.isin(executions.stack, stacks) & (executions.time < time))
        return int(self._recording.steps[gradients[-1]]) + 1 if len(gradients) else 0

    @functools.cached_property
    def _training_calls(self) -> list[Array] | None:
        """Those that are a training step each, by function or kind of session run. None if that is too many."""
        calls, executions = self._recording.calls, self._recording.executions
        recorded = np.flatnonzero(calls.execution != NO_EXECUTION)
        places = executions.type[calls.execution[recorded]].astype(np.int64) << 32
        places |= executions.stack[calls.execution[recorded]]
        functions: dict[Hashable, list[Array]] = defaultdict(list)
        for group in _groups(recorded, places):
            index = int(calls.execution[group[0]])
            stack, graph = self._recording.execution_stack(index), self._recording.called_graph(index)
            ops = [op for member in self._navigator.wiring.family(graph) for op in member.ops] if graph else []
            if stack.gradient_depth is None and self._trains(ops, ops):
                functions[executions.type_of(index).function, KERAS_STAGES.get(stack.keras_method or "")].append(group)
        found = [np.sort(np.concatenate(groups)) for groups in functions.values()]
        runs = np.flatnonzero((calls.execution == NO_EXECUTION) & (calls.end > calls.begin))
        if not len(runs):
            return found
        sites = self._recording.traces.site if calls.order is None else picked(self._recording.traces.site, calls.order)
        bounds = np.union1d(calls.begin, calls.end)[:-1]
        lasts = np.maximum.reduceat(sites[: calls.end[-1]], bounds)[bounds.searchsorted(calls.begin[runs])]
        firsts = np.minimum.reduceat(sites[: calls.end[-1]], bounds)[bounds.searchsorted(calls.begin[runs])]
        kinds = _groups(runs, lasts.astype(np.int64) << 32 | firsts)
        return None if len(kinds) > _KINDS_OF_RUNS else found + [one for one in kinds if self._run_trains(int(one[0]))]

    def _run_trains(self, call: int) -> bool:
        navigator, recording = self._navigator, self._recording
        window = navigator.window(call)
        ran = [op for site in np.unique(window.site).tolist() if (op := recording.site_ops[site])]
        return self._trains(ran, writes_that_ran(window, navigator.top_graph(call), navigator.wiring, navigator.leaves))

    def _trains(self, ops: list[Op], among: list[Op]) -> bool:
        """Whether it takes a gradient, and writes a variable other than a metric's."""
        writes = (op for op in among if op_kinds.variables_written(op.type))
        is_update = any(not self._recording.stacks[op.stack].in_metric for op in writes)
        return is_update and any(map(self._navigator.wiring.is_backward, reversed(ops)))


def _groups(items: Array, keys: Array) -> list[Array]:
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(items) else []
