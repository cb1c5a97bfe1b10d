"""Where each training step begins among the run's events."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ...diagnosis.navigator import Navigator
from ...store.calls import NO_EXECUTION
from ...store.columns import Array
from ...store.recording import Recording
from .makers import Makers
from .order import Index, Order

_SAMPLE_CALLS = 2  # Of a function, to see whether it takes gradients. The first may only build the model.


def trace_steps(recording: Recording, index: Index) -> Array:
    indices = np.arange(index.start, index.stop) if isinstance(index, slice) else index
    steps = recording.calls.step[recording.calls.of_traces(indices)]
    if recording.annotations:
        recorded = recording.annotations.traces.column("step", recording.traces.offset[index], -1)
        steps = np.where(recorded >= 0, recorded, steps)
    return np.where(recording.site_in_dataset[recording.traces.site[index]], -1, steps)


def own_steps(recording: Recording, order: Order, begin: int, end: int) -> Array:
    """The step that each event's row shows, or -1. Every function counts its own."""
    return order.merged(begin, end, lambda index: trace_steps(recording, index), recording.steps.__getitem__, np.int64)


class StepAxis:
    """It follows the loop that trains. A step lasts until the next begins, so validation is part of the one before."""

    def __init__(self, navigator: Navigator, order: Order, makers: Makers) -> None:
        self._recording, self._order, self._makers = navigator.recording, order, makers
        self._total = order.total
        eager = self._recording.has_eager_steps or not len(self._recording.calls)
        positions, steps = self._of_eager_ops() if eager else self._of_calls()
        is_new = steps > np.maximum.accumulate(np.append(-1, steps[:-1]))[: len(steps)]
        self.begins: Array = positions[is_new]
        self.steps: Array = steps[is_new]

    def at(self, positions: Array) -> Array:
        """-1 before the first step."""
        steps: Array = np.append(-1, self.steps)[self.begins.searchsorted(positions, "right")]
        return steps

    def span_around(self, position: int) -> range:
        """That of its step, or of all that comes before the first."""
        after = int(self.begins.searchsorted(position, "right"))
        return range(
            int(self.begins[after - 1]) if after else 0,
            int(self.begins[after]) if after < len(self.begins) else self._total,
        )

    def nearest(self, step: int) -> tuple[int, range] | None:
        """The step itself, if it was kept."""
        if not len(self.steps):
            return None
        row = int(np.abs(self.steps - step).argmin())
        return int(self.steps[row]), self.span_around(int(self.begins[row]))

    def _of_eager_ops(self) -> tuple[Array, Array]:
        eager = np.flatnonzero(~self._recording.executions.is_call)
        return self._order.of_executions[eager], self._recording.steps[eager]

    def _of_calls(self) -> tuple[Array, Array]:
        recording, (begins, ends) = self._recording, self._order.call_spans
        calls = self._training_calls()
        positions, steps = [begins[calls]], [recording.calls.step[calls]]
        if recording.annotations:  # One call can hold several steps.
            for begin, end in self._order.chunks():
                own = own_steps(recording, self._order, begin, end)
                rises = begin + np.flatnonzero(own > np.append(-1, own[:-1]))
                within = calls[(begins[calls].searchsorted(rises, "right") - 1).clip(0)]
                rises = rises[(begins[within] <= rises) & (rises < ends[within] - 1)]
                rises = rises[~np.isin(rises, self._order.of_executions)]
                positions.append(rises)
                steps.append(own[rises - begin])
        merged = np.concatenate(positions)
        in_order = np.argsort(merged, kind="stable")
        return merged[in_order], np.concatenate(steps)[in_order]

    def _training_calls(self) -> Array:
        """Those of the function that takes gradients or, if none does, that computes the most."""
        recording, makers, (begins, ends) = self._recording, self._makers, self._order.call_spans
        executions = recording.calls.execution
        callers = np.append(makers.of_executions, -1)[np.where(executions == NO_EXECUTION, -1, executions)]
        by_function: dict[object, list[int]] = defaultdict(list)
        for caller in np.unique(callers).tolist():
            stack = makers.stack(makers.all[caller]) if caller >= 0 else None
            by_function[stack and (makers.all[caller].op_type, stack.keras_method)].append(caller)

        def merit(calls: Array) -> tuple[bool, int]:
            sample = [site for call in calls[:_SAMPLE_CALLS] for site in self._sites_of(call)]
            return any(makers.phases[site] == "backward" for site in sample), int((ends - begins)[calls].sum())

        return max((np.flatnonzero(np.isin(callers, group)) for group in by_function.values()), key=merit)

    def _sites_of(self, call: int) -> list[int]:
        sites: list[int] = np.unique(self._recording.traces.site[self._recording.calls.traces(call)]).tolist()
        return sites
