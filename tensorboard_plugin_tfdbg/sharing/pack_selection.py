"""Chooses the events of a run that go into a pack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..diagnosis.results import Diagnosis, Finding, Symptom
from ..diagnosis.stored_diagnoses import refs_in
from ..store.index.columns import Array
from ..store.jobs.job_recording import JobRecording
from ..store.model.calls import NO_EXECUTION, NO_STEP
from ..store.model.recording import Recording
from ..store.model.refs import ExecutionRef, OpRef, Ref, TraceRef, parse_ref
from ..structure.navigator import Navigator

MAX_EVENTS = 25_000
MAX_WORKERS = 8  # Each brings its own copy of the graphs.
_STEPS_AROUND = 16
_ITERATIONS_AROUND = 2
_EAGER_OPS_AROUND = 20
_INPUTS_KEPT = 16

Event = ExecutionRef | TraceRef


@dataclass(frozen=True)
class Selection:
    # Indices, in the order in which they are to be written.
    executions: Array
    traces: Array
    evidence: list[Event]  # The events of the findings and symptoms, and their inputs, the most telling first.
    steps: set[int]

    def renumbered(self, text: str) -> str:
        """What a ref becomes in the pack."""
        ref = parse_ref(text)
        if ref is None:
            return ""
        event = ref.near if isinstance(ref, OpRef) else ref
        places = np.flatnonzero((self.traces if isinstance(event, TraceRef) else self.executions) == event.index)
        if not len(places):
            return ""
        moved = type(event)(int(places[0]))
        return str(OpRef(ref.number, moved) if isinstance(ref, OpRef) else moved)


def refs_of(result: Finding | Symptom) -> list[Ref]:
    return list(filter(None, map(parse_ref, refs_in(result))))


def _results(diagnosis: Diagnosis) -> list[Finding | Symptom]:
    return [*diagnosis.findings, *diagnosis.symptoms]


def steps_by_interest(recording: Recording, findings: Sequence[Finding]) -> list[int]:
    """Where each finding began and ended, the ends of the run, and then the steps around the first finding."""
    last_step = int(max(recording.calls.step.max(initial=0), recording.steps[-1:].max(initial=0)))
    firsts = [NO_STEP if finding.step is None else finding.step for finding in findings]
    began = [finding.growth.step for finding in findings if finding.growth]
    centre = firsts[0] if firsts else last_step
    around = [centre + side * distance for distance in range(1, _STEPS_AROUND + 1) for side in (-1, 1)]
    steps = [*firsts[:1], *began, *around[:2], *firsts, last_step, 0, *(one.last_step for one in findings), *around]
    return [step for step in dict.fromkeys(steps) if step is not None]


def choose_workers(job: JobRecording, diagnosis: Diagnosis) -> list[int]:
    """All that a path or a symptom lies on, and others from across the job."""
    chosen = {job.local(ref)[0] for result in _results(diagnosis) for ref in refs_of(result)}
    spread = np.linspace(0, len(job.workers) - 1, MAX_WORKERS).round().astype(int).tolist()
    for number in (spread[-1], *spread):
        if len(chosen) < MAX_WORKERS:
            chosen.add(number)
    return sorted(chosen)


def select(navigator: Navigator, diagnosis: Diagnosis, steps: Sequence[int], room: int) -> Selection:
    """About `room` events. Those of findings and symptoms, and the call of the first, are kept whatever the room."""
    recording, chooser = navigator.recording, _Chooser(navigator, room)
    groups = [list(_evidence(navigator, result)) for result in _results(diagnosis)]
    evidence = list(dict.fromkeys(event for group in groups for event in group))
    if len(recording.executions) + len(recording.traces) <= room:
        chooser.add(np.arange(len(recording.executions)), np.arange(len(recording.traces)))
    else:
        chooser.add_evidence(evidence, groups[0] if groups else [])
        for step in steps:
            chooser.add_step(step)
        chooser.add_what_they_need()
    traces = np.array(sorted(chooser.traces), np.int64)
    if recording.calls.order is not None:
        traces = traces[np.argsort(recording.traces.time[traces], kind="stable")]
    executions = np.array(sorted(chooser.executions), np.int64)
    return Selection(executions, traces, evidence, _steps_of(recording, executions, traces))


def _steps_of(recording: Recording, executions: Array, traces: Array) -> set[int]:
    calls, is_call = recording.calls, recording.executions.is_call[executions]
    traces = traces[~recording.site_in_dataset[recording.traces.site[traces]]]
    stated = recording.annotations.traces.column("step", recording.traces.offset[traces], NO_STEP)
    if is_call.any() and not recording.has_eager_steps:  # The other ops only set things up.
        executions = executions[is_call]
    return set(np.concatenate([recording.steps[executions], calls.step[calls.of_traces(traces)], stated]).tolist())


def _evidence(navigator: Navigator, result: Finding | Symptom) -> Iterator[Event]:
    for ref in filter(navigator.exists, refs_of(result)):
        values = (*navigator.inputs(ref, _INPUTS_KEPT), navigator.passed_to(ref))
        for one in (ref, *(value.ref for value in values if value)):
            yield one.near if isinstance(one, OpRef) else one


class _Chooser:
    def __init__(self, navigator: Navigator, room: int) -> None:
        self._navigator, self._recording, self._room = navigator, navigator.recording, room
        self.executions: set[int] = set()
        self.traces: set[int] = set()

    def add(self, executions: Array | Sequence[int] = (), traces: Array | Sequence[int] = ()) -> None:
        self.executions.update(np.asarray(executions, np.int64).tolist())
        self.traces.update(np.asarray(traces, np.int64).tolist())

    @property
    def _left(self) -> int:
        return self._room - len(self.executions) - len(self.traces)

    def add_evidence(self, evidence: Sequence[Event], first: Sequence[Event]) -> None:
        navigator, recording = self._navigator, self._recording
        traces_by_call: dict[int | None, list[int]] = {}  # None for `tf.data`.
        for event in evidence:
            call = navigator.call(event)
            if isinstance(event, TraceRef):
                traces_by_call.setdefault(call, []).append(event.index)
                self.traces.add(event.index)
            elif call is not None:
                traces_by_call.setdefault(call, [])
                self.executions.add(event.index)
            else:
                reach = _EAGER_OPS_AROUND if self._left > 0 else 0
                near = np.arange(max(event.index - reach, 0), min(event.index + reach + 1, len(recording.executions)))
                self.add(near[~recording.executions.is_call[near]])
        urgent = set(map(navigator.call, first))
        for call, anchors in traces_by_call.items():
            traces = np.sort(navigator.dataset_traces.trace) if call is None else recording.calls.traces(call)
            if len(traces) > (MAX_EVENTS // 2 if call in urgent else self._left // 4):
                traces = self._few_iterations(traces, anchors)
            if call in urgent or len(traces) <= self._left:
                self.add(traces=traces)

    def add_step(self, step: int) -> None:
        """Whole, or not at all."""
        recording, calls = self._recording, self._recording.calls
        executions, chosen = np.flatnonzero(recording.steps == step), np.flatnonzero(calls.step == step)
        size = len(executions) + int((calls.end[chosen] - np.where(chosen, calls.end[chosen - 1], 0)).sum())
        if size <= self._left:
            self.add(executions, np.concatenate([np.empty(0, np.int64), *map(calls.traces, chosen.tolist())]))

    def add_what_they_need(self) -> None:
        """The call of each trace, and the eager ops that made the arguments and the variables."""
        executions, calls = self._recording.executions, self._recording.calls
        in_steps = [index for index in self.traces if self._navigator.call(TraceRef(index)) is not None]
        recorded = calls.execution[np.unique(calls.of_traces(np.array(in_steps, np.int64)))]
        self.add(recorded[recorded != NO_EXECUTION])
        ids = {key for index in self.executions for key in executions.input_ids[executions.inputs(index)].tolist()}
        producers = sorted({found[0] for found in map(executions.producer, ids) if found} - self.executions)
        self.add([index for index in producers if not executions.is_call[index]][: self._room // 4])

    def _few_iterations(self, traces: Array, anchors: Sequence[int]) -> Array:
        """Of long loops: the first and last iterations, and those around the anchors.

        A value is matched with its inputs by rank, so the tensors of one graph must all lose the same ranks.
        """
        sites = self._recording.traces.site[traces]
        order = np.argsort(sites, kind="stable")
        begins = np.unique(sites[order], return_index=True)[1]
        loops: dict[object, list[Array]] = defaultdict(list)
        for positions in np.split(order, begins[1:]) if len(order) else ():
            op = self._recording.site_ops[int(sites[positions[0]])]
            shares_graph = op is None or op.graph.is_session_graph
            loops[op and op.graph, len(positions) * shares_graph].append(positions)
        anchor_places = np.flatnonzero(np.isin(traces, anchors))
        kept = [np.empty(0, np.int64)]
        for members in loops.values():
            ranks = _ranks_near(anchor_places, members)
            kept += [positions[ranks[ranks < len(positions)]] for positions in members]
        return np.asarray(traces[np.concatenate(kept)])


def _ranks_near(anchor_places: Array, members: Iterable[Array]) -> Array:
    centres = {0}
    for positions in members:
        centres.update(positions.searchsorted(anchor_places).tolist(), [len(positions) - 1])
    ranks = np.unique(np.add.outer(list(centres), np.arange(-_ITERATIONS_AROUND, _ITERATIONS_AROUND + 1)))
    return ranks[ranks >= 0]
