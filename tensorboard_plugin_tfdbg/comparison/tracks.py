"""What a run measured of each of its functions and of its eager ops, step by step."""

from __future__ import annotations

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..dialects.ops import Graph, Op
from ..formats.health import Health
from ..formats.side_file import Watched
from ..store.index.columns import Array
from ..store.index.magnitudes import History, history_from
from ..store.model.refs import ExecutionRef, Ref, TraceRef
from ..structure.clock import Clock, StepScale
from ..structure.identity import eager_identity
from ..structure.navigator import Navigator
from .computations import Tensor, eager_tensors, graph_tensors

Span = tuple[int, int]  # A first and a last step, by a function's own count.

_MOST_EVENTS = 200_000  # That are read for one function, where there is no history.
_MOST_EAGER_OPS = 50_000
_PACK_STEPS_PER_BIT = (1, 32)


class Row(NamedTuple):
    """By the tensors' numbers. NaN where a value is not known."""

    peaks: Array
    is_bad: Array
    is_seen: Array
    extremes: Array | None = None  # The minima and the maxima, if the step's events were kept.


@dataclass(eq=False)
class Track:
    """One trace of a function, one set of a session's fetches, or all eager ops."""

    navigator: Navigator
    name: str  # As in a sentence.
    stage: int
    tensors: list[Tensor]
    time: float
    scale: StepScale
    rows: dict[Span, Row] = field(default_factory=dict)
    resolution: float = 0.0  # The relative error of its history, which a pack may have rounded.
    # The history of eager ops has one value for all those of a call site. The first of them stands for so many.
    pooled: dict[Tensor, int] = field(default_factory=dict)
    late: dict[Tensor, int] = field(default_factory=dict)  # Eager ops that the first step lacks, and when they began.

    @functools.cached_property
    def trains(self) -> bool:
        return any(tensor.uses_gradient for tensor in self.tensors)

    def is_alone(self, tensor: Tensor) -> bool:
        """Whether its values after the first step are its own."""
        return self.pooled.get(tensor, 1) == 1

    def training_steps(self, span: Span) -> Span:
        """Negative if they are not known."""
        first, last = self.scale(np.array(span)).tolist()
        return first, max(first, last)

    def event(self, tensor: Tensor, step: int) -> Ref | None:
        """The first bad one, or else the first."""
        recording = self.navigator.recording
        if tensor.execution is not None:
            table, index = recording.executions, tensor.execution
            is_alike = (table.type == table.type[index]) & (table.stack == table.stack[index])
            found = [index] if step == 0 else np.flatnonzero(is_alike & (recording.steps == step))
            return next((ExecutionRef(int(one)) for one in found), None)
        sites = recording.sites_by_tensor.get((tensor.op, tensor.slot), []) if tensor.op else []
        traces = np.flatnonzero(np.isin(recording.traces.site, sites))
        traces = traces[_steps_of(self.navigator, traces) == step]
        return next((TraceRef(int(one)) for one in (*traces[np.isin(traces, recording.traces.alerts)], *traces)), None)


def tracks_of(navigator: Navigator) -> list[Track]:
    """In the order in which they first ran."""
    return sorted(_Reader(navigator).tracks(), key=lambda track: track.time)


class _Reader:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator, self._recording = navigator, navigator.recording
        self._clock = Clock(navigator).readings()
        self._series: dict[tuple[Watched, int], list[History]] = defaultdict(list)
        for record in self._recording.annotations.magnitudes[:]:
            if record.tensors and (history := history_from(record)):
                graph = self._recording.graphs.by_id.get(record.tensors[0].graph_id)
                # A series is known by its first tensor, which a session's sets of fetches may share.
                width = len(record.tensors) if graph and graph.is_session_graph else 0
                self._series[record.tensors[0], width].append(history)

    def tracks(self) -> Iterator[Track]:
        recording, with_history = self._recording, set()
        traces_by_top = self._traces_by_top()
        for (first, _), histories in self._series.items():
            if op := recording.graphs.op(first.graph_id, first.name):
                with_history.add(top := self._top(op.graph))
                yield self._of_graph(top, histories, traces_by_top.get(top, np.empty(0, np.int64)))
        functions = [top for top in traces_by_top if not top.in_dataset]
        yield from (self._of_graph(top, [], traces_by_top[top]) for top in functions if top not in with_history)
        # Around functions that train, eager ops only prepare the data and the first weights.
        if recording.has_eager_steps or not (self._clock.has_training and (functions or with_history)):
            yield from self._of_eager_ops()

    def _top(self, graph: Graph) -> Graph:
        """The function that the program called, or the session's graph."""
        return next((one for one in graph.nesting() if one.ops), graph)

    def _traces_by_top(self) -> dict[Graph, Array]:
        recording, sites = self._recording, defaultdict(list)
        for site, op in enumerate(recording.site_ops):
            if op is not None and not recording.site_in_dataset[site]:
                sites[self._top(op.graph)].append(site)
        return {top: np.flatnonzero(np.isin(recording.traces.site, own)) for top, own in sites.items()}

    def _of_graph(self, top: Graph, histories: list[History], traces: Array) -> Track:
        navigator, recording = self._navigator, self._recording
        watched = histories[-1].tensors if histories else []
        keys = [(op, one.slot) if (op := recording.graphs.op(one.graph_id, one.name)) else None for one in watched]
        if top.is_session_graph and histories:
            traces = self._of_fetches(traces, set(filter(None, keys)))
        by_site = {
            site: (op, recording.traces.sites[site].slot)
            for site in np.unique(recording.traces.site[traces]).tolist()
            if (op := recording.site_ops[site])
        }
        calls = np.unique(recording.calls.of_traces(traces))
        calls = calls[calls < len(recording.calls)]
        call = int(calls[0]) if len(calls) else None
        tensors = graph_tensors(navigator, top, [*filter(None, keys), *by_site.values()], call)
        stage = int(self._clock.stage[call]) if call is not None else 0
        time = float(recording.calls.time[call]) if call is not None else top.ops[0].time
        name = recording.dialect.without_ids(top.name or "a session")
        track = Track(navigator, name, stage, list(tensors.values()), time, StepScale(calls, calls))
        track.scale = self._scale(recording.calls.step[calls], self._clock.step[calls], track.trains)
        self._add_histories(track, histories, [tensors.get(key) if key else None for key in keys])

        steps = _steps_of(navigator, traces)
        kept = np.unique(steps[steps >= 0])
        kept = kept[:1] if histories else kept[: max(1, _MOST_EVENTS * len(kept) // max(1, len(traces)))]
        for step in kept.tolist():
            own = traces[steps == step]
            owners = (tensors.get(by_site[site]) for site in recording.traces.site[own].tolist())
            values = list(zip(owners, recording.trace_healths(own.tolist()), strict=True))
            if call is not None and step == kept[0]:
                values += self._first_weights(track, call, {tensor for tensor, _ in values})
            _add_events(track, step, values)
        return track

    def _of_fetches(self, traces: Array, watched: set[tuple[Op, int]]) -> Array:
        """A session's sets of fetches share one graph. These are the traces of the runs that computed just those."""
        recording = self._recording
        own = [site for key in watched for site in recording.sites_by_tensor.get(key, ())]
        calls, is_own = recording.calls.of_traces(traces), np.isin(recording.traces.site[traces], own)
        counts = np.bincount(calls, is_own, 1)
        foreign = np.bincount(calls, ~is_own, 1)
        best = np.flatnonzero((counts >= counts.max() * 0.9) & (foreign <= counts))
        return traces[is_own & np.isin(calls, best)]

    def _first_weights(self, track: Track, call: int, seen: set[Tensor | None]) -> Iterator[tuple[Tensor, Health]]:
        """A large function has no probe on what it reads, but the eager op that made the value was recorded."""
        executions, called = self._recording.executions, self._recording.calls.execution[call]
        for tensor in track.tensors:
            if tensor.is_state and tensor not in seen and isinstance(tensor.variable, int) and not tensor.parents:
                users = executions.consumers(tensor.variable)
                earlier = users[users < called].tolist()
                writes = [
                    one for one in earlier if executions.kind_of(one).variables_written or executions.is_call[one]
                ]
                if writes and executions.kind_of(writes[-1]).only_stores:
                    value = self._navigator.eager_value(executions.ids_taken(writes[-1])[-1])
                    if health := self._navigator.health(value):
                        yield tensor, health

    def _of_eager_ops(self) -> Iterator[Track]:
        recording, executions = self._recording, self._recording.executions
        steps, end, time = recording.steps, len(executions), np.inf
        if recording.has_eager_steps:
            first = int(recording.in_gradient.argmax())
            later = np.flatnonzero((steps[first:] > steps[first]) & ~executions.is_call[first:])
            end, time = first + int(later[0]) if len(later) else end, executions.time[first]
            if steps[first] != 0:  # The beginning of the run is lost.
                return
        tensors = eager_tensors(self._navigator, range(min(end, _MOST_EAGER_OPS)))
        eager = np.flatnonzero(recording.in_gradient)
        scale = self._scale(steps[eager], self._clock.step[len(recording.calls) + eager], is_regular=True)
        track = Track(self._navigator, "eager ops", 0, tensors, float(time), scale)
        indices = sorted({tensor.execution for tensor in tensors if tensor.execution is not None})
        healths = dict(zip(indices, recording.entry_healths(indices), strict=True))
        ran = [(one, healths[one.execution]) for one in tensors if one.execution is not None]
        if recording.has_eager_steps:
            self._add_eager_history(track, [tensor for tensor, _ in ran])
        track.rows.pop((0, 0), None)
        _add_events(track, 0, [(one, of[one.slot]) for one, of in ran if one.slot < len(of)])
        yield track

    def _add_eager_history(self, track: Track, tensors: list[Tensor]) -> None:
        histories = next((histories for (first, _), histories in self._series.items() if not first.graph_id), [])
        sites = [(eager_identity(tensor.type, tensor.stack), tensor.slot) for tensor in tensors]
        firsts, resolve = dict(zip(sites[::-1], tensors[::-1], strict=True)), self._recording.stacks.resolve
        track.pooled = {firsts[site]: count for site, count in Counter(sites).items()}
        watched = histories[-1].tensors if histories else []
        owners = [firsts.get((eager_identity(one.name, resolve(one.code_location)), one.slot)) for one in watched]
        whole = list(map(_renumbered, [_without_last_row(history) for history in histories[:-1]] + histories[-1:]))
        self._add_histories(track, whole, owners)
        for column, step in _first_steps(whole).items():
            if step > 0 and owners[column] is None and not (one := watched[column]).slot:
                kind = self._recording.dialect.op_kind(one.name)
                track.late[Tensor(one.name, kind, resolve(one.code_location), phase="update")] = step

    def _add_histories(self, track: Track, histories: list[History], owners: list[Tensor | None]) -> None:
        """A history is written again as it grows, and the earlier ones have steps that were merged later."""
        branches: dict[Graph, list[int]] = defaultdict(list)
        for owner in owners:
            if owner and owner.op and self._navigator.wiring.owner(owner.op.graph):
                branches[owner.op.graph].append(owner.number)
        for history in histories:
            columns = [column for column, owner in enumerate(owners[: len(history.tensors)]) if owner]
            numbers = [owner.number for column in columns if (owner := owners[column])]
            for owner, watched in zip(owners, history.tensors, strict=False):
                if owner:
                    owner.dtype = watched.dtype
            rows: dict[Span, Row] = {}
            spans = zip(history.first_steps.tolist(), history.last_steps.tolist(), strict=True)
            with np.errstate(over="ignore"):
                peaks = np.exp2(history.log2_peaks[:, columns].astype(float))
            for span, own, bad in zip(spans, peaks, history.bad_steps[:, columns] > 0, strict=True):
                if span[0] >= 0:  # A function may be called several times in one step.
                    row = rows.get(span) or rows.setdefault(span, _empty_row(track))
                    np.fmax.at(row.peaks, numbers, own)
                    np.logical_or.at(row.is_bad, numbers, bad)
                    row.is_seen[:] = row.is_bad | ~np.isnan(row.peaks)
            for row, branch in itertools.product(rows.values(), branches.values()):
                if not (row.peaks[branch] > 0).any() and not row.is_bad[branch].any():  # It was not taken.
                    row.is_seen[branch], row.peaks[branch] = False, np.nan
            track.rows.update(rows)
            if self._recording.annotations.excerpt is not None:
                track.resolution = max(track.resolution, _resolution(history))

    def _scale(self, own: Array, on_clock: Array, is_regular: bool) -> StepScale:
        known = (own >= 0) & (on_clock >= 0)
        if not self._clock.has_training or (is_regular and not known.any()):
            return StepScale(np.zeros(1, int), np.zeros(1, int))
        steps, firsts = np.unique(own[known], return_index=True)
        return StepScale(steps, np.maximum.accumulate(on_clock[known][firsts]), is_regular)


def _steps_of(navigator: Navigator, traces: Array) -> Array:
    recording = navigator.recording
    of_calls = np.append(recording.calls.step, -1)[recording.calls.of_traces(traces)]
    return recording.annotations.traces.column("step", recording.traces.offset[traces], of_calls)


def _empty_row(track: Track) -> Row:
    size = len(track.tensors)
    return Row(np.full(size, np.nan), np.zeros(size, bool), np.zeros(size, bool))


def _add_events(track: Track, step: int, values: Iterable[tuple[Tensor | None, Health | None]]) -> None:
    row = track.rows.get((step, step)) or _empty_row(track)
    lows, highs = extremes = np.full((2, len(track.tensors)), np.nan)
    for tensor, health in values:
        if tensor is not None and health is not None and health.finite is not None:
            number, tensor.dtype = tensor.number, health.dtype or tensor.dtype or ""
            tensor.size, row.is_seen[number] = tensor.size or health.size, True
            row.is_bad[number] |= not health.finite
            if health.min is not None and health.max is not None:
                lows[number], highs[number] = min(health.min, lows[number]), max(health.max, highs[number])
    row.peaks[:] = np.where(np.isnan(lows), row.peaks, np.maximum(-lows, highs))
    track.rows[step, step] = row._replace(extremes=extremes)


def _without_last_row(history: History) -> History:
    """Its step had not ended."""
    return History(history.time, history.tensors, *(table[:-1] for table in history[2:]))


def _renumbered(history: History) -> History:
    """Eager rows never count down, so the first steps bear the number that the set-up's repeats had reached."""
    firsts, lasts = history.first_steps.copy(), history.last_steps.copy()
    for row in reversed(range(len(firsts) - 1)):
        if lasts[row] >= firsts[row + 1]:
            firsts[row] = lasts[row] = firsts[row + 1] - 1 if firsts[row] == lasts[row] else -1
    return history._replace(first_steps=firsts, last_steps=lasts)


def _first_steps(histories: list[History]) -> dict[int, int]:
    """By column. The earliest history that has a step has merged it least."""
    steps: dict[int, int] = {}
    for history in histories:
        has_value = ~np.isnan(history.log2_peaks) | (history.bad_steps > 0)
        for column in np.flatnonzero(has_value.any(0)).tolist():
            steps.setdefault(column, int(history.first_steps[has_value[:, column].argmax()]))
    return steps


def _resolution(history: History) -> float:
    bits = history.log2_peaks[np.isfinite(history.log2_peaks)]
    return next((2 ** (1 / steps) - 1 for steps in _PACK_STEPS_PER_BIT if not (bits * steps % 1).any()), 0.0)
