"""One verdict on a job, from those on its workers.

A worker's own diagnosis stops at a collective op whose result was bad though its input was not. Here each such arrival
is put down to the worker that made the value, and origins that several workers share become one finding.
"""

from __future__ import annotations

import functools
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...dialects.dialect import Dialect
from ...dialects.kinds import OpKind
from ...formats.health import NAN, flags_of
from ...formats.progress_records import Position
from ...store.discovery.cluster_tasks import Task
from ...store.jobs.job_recording import JobRecording
from ...store.model.recording import Recording
from ...store.model.refs import ExecutionRef, OpRef, Ref, TraceRef, parse_ref
from ..explain.causes import RECEIVED, suggestion_for
from ..explain.evidence import kinds_in
from ..explain.findings import MAX_FINDINGS, PHASES, op_key
from ..explain.names import collective_name
from ..explain.workers import is_origin, listed, made_on, seen_on
from ..phrases import base_name, capitalized
from ..results import Diagnosis, Finding, Symptom, verdict_on
from ..stored_diagnoses import finding_with_refs, with_refs
from .job_caveats import JobCaveats
from .job_symptoms import merged_symptoms, unchecked_symptoms

_WARNINGS = 3


@dataclass(eq=False)
class _Report:
    """One worker's finding."""

    worker: int
    task: Task
    round: int  # The meeting of the workers before which its value was made.
    latest_round: float  # Later, if the records of its last calls are not there.
    finding: Finding
    op: Hashable  # The same on every worker.
    collective: OpKind | None  # The first such op on its path.
    reached: set[Task] = field(default_factory=set)


def diagnose_job(job: JobRecording, diagnoses: Sequence[Diagnosis]) -> Diagnosis:
    caveats = JobCaveats(job, diagnoses)
    if not caveats.has_peers:
        return replace(with_refs(diagnoses[0], functools.partial(_job_ref, job, 0)), name=job.name)
    by_worker = [list(_reports(job, worker, own.findings)) for worker, own in enumerate(diagnoses)]
    # Each worker's own order stands, since it knows more.
    harmful = list(heapq.merge(*([one for one in own if one.finding.harmful] for own in by_worker), key=_rank))
    harmless = sorted((one for own in by_worker for one in own if not one.finding.harmful), key=_rank)
    harmful = _without_arrivals(job.dialect, harmful, harmless)
    if any(is_origin(one.finding) for one in harmless):
        harmless = [one for one in harmless if one.finding.cause != RECEIVED]
    groups = _grouped([*harmful, *harmless])
    kinds = [[group for group in groups if group[0].finding.harmful == is_harmful] for is_harmful in (True, False)]
    findings = tuple(_as_one(job, caveats, group) for kind in kinds for group in kind[:MAX_FINDINGS])
    left_out = len(groups) - len(findings)
    verdict = verdict_on(findings, caveats.blind)
    return Diagnosis(
        name=job.name,
        verdict=verdict,
        notes=(*caveats.notes, *[f"{left_out:,} later origins of other workers are not listed."] * bool(left_out)),
        findings=findings,
        warnings=() if verdict == "harmful" else tuple(_warnings(job, diagnoses))[:_WARNINGS],
        symptoms=merged_symptoms([list(_symptoms(job, *own)) for own in enumerate(diagnoses)], findings),
        unchecked_symptoms=unchecked_symptoms(diagnoses),
    )


def _reports(job: JobRecording, worker: int, findings: Sequence[Finding]) -> Iterator[_Report]:
    (membership, recording), traces = job.workers[worker], job.workers[worker].recording.traces
    for finding in findings:
        refs = (_existing(recording, step.ref) for step in finding.path)
        events = (ref.near if isinstance(ref, OpRef) else ref for ref in refs if ref)
        # An input pipeline runs ahead, so what counts for its values is when a step took them.
        times = (
            (recording.executions if isinstance(ref, ExecutionRef) else traces).time[ref.index]
            for ref in events
            if not (isinstance(ref, TraceRef) and recording.site_in_dataset[traces.site[ref.index]])
        )
        round_number = job.clock.round_at(worker, next(times, math.inf))
        latest = round_number if round_number <= job.clock.last_round(worker) else math.inf
        # Hosts may keep the program in different folders.
        op = op_key(job.dialect, replace(finding, file=finding.file and base_name(finding.file)))
        kinds = (job.dialect.op_kind(step.op_type or "") for step in finding.path)
        collective = next((kind for kind in kinds if kind.collective), None)
        yield _Report(worker, membership.task, round_number, latest, made_on(membership.task, finding), op, collective)


def _existing(recording: Recording, text: str) -> Ref | None:
    """A pack's findings may name events that it has lost."""
    ref = parse_ref(text)
    return ref if ref and recording.holds(ref) else None


def _rank(report: _Report) -> tuple[int, int, int]:
    return report.round, report.finding.step or 0, PHASES.index(report.finding.phase)


def _without_arrivals(dialect: Dialect, harmful: list[_Report], harmless: list[_Report]) -> list[_Report]:
    """Leaves out what only follows from an origin on another worker. It may move that origin from `harmless`."""
    receivers: dict[Hashable, set[int]] = defaultdict(set)
    for report in (one for one in harmful if one.finding.cause == RECEIVED):
        receivers[report.round, report.op].add(report.worker)
    origins, kept = [one for one in harmful if is_origin(one.finding)], []
    for report in harmful:
        if is_origin(report.finding):
            kept.append(report)
            continue
        # A worker that gave the collective op a finite value is cleared, whatever else it has done.
        is_arrival = report.finding.cause == RECEIVED
        cleared = receivers[report.round, report.op] if is_arrival else set()
        earlier = [one for one in origins if one.round <= report.latest_round and one.worker not in cleared]
        sender = max(earlier, key=lambda one: (one.collective is not None, one.round), default=None)
        if not is_arrival:
            kept += [report] * (sender is None)
        elif sender := sender or _harmless_sender(report, harmless, cleared):
            if not sender.finding.harmful and (suggestion := suggestion_for(sender.finding.cause, dialect.advice)):
                harm = {name: getattr(report.finding, name) for name in ("step", *Position.__struct_fields__)}
                harm["consequence"] = "It did no harm on that worker."
                sender.finding = replace(sender.finding, harmful=True, suggestion=suggestion, **harm)
                harmless.remove(sender)
                origins.append(sender)
                kept.append(sender)
            sender.reached.add(report.task)
        else:
            kept.append(report)
    return kept


def _harmless_sender(arrival: _Report, harmless: Sequence[_Report], cleared: set[int]) -> _Report | None:
    """As when only the chief uses a total."""
    fitting = (one for one in harmless if one.round <= arrival.latest_round and one.worker not in cleared)
    recent = (one for one in fitting if (one.finding.last_step or 0) >= (arrival.finding.step or 0))
    return next((one for one in recent if is_origin(one.finding) and one.collective), None)


def _grouped(reports: Sequence[_Report]) -> list[list[_Report]]:
    groups: dict[Hashable, list[_Report]] = defaultdict(list)
    for report in reports:
        finding = report.finding
        # One value may arrive by several ops.
        key = report.round if finding.cause == RECEIVED else (report.op, finding.phase == "backward")
        groups[finding.harmful, key].append(report)
    return list(groups.values())


def _as_one(job: JobRecording, caveats: JobCaveats, reports: Sequence[_Report]) -> Finding:
    first, tasks = reports[0], list(dict.fromkeys(report.task for report in reports))
    finding = replace(
        finding_with_refs(first.finding, functools.partial(_job_ref, job, first.worker)),
        count=sum(report.finding.count for report in reports),
        last_step=max((one.finding.last_step for one in reports if one.finding.last_step is not None), default=None),
    )
    if finding.cause == RECEIVED:
        return _unexplained_arrival(finding, job.dialect.op_kind(finding.op_type or ""), tasks, caveats)
    if not is_origin(finding):
        return replace(finding, explanation=seen_on(listed(tasks), finding.explanation))
    explanation, consequence = finding.explanation, finding.consequence
    if len(tasks) > 1:
        others = "every other worker" if len(tasks) == len(caveats.tasks) > 2 else listed(tasks[1:])
        is_at_once = all(report.finding.step == finding.step for report in reports)
        explanation += f" It also happened on {others}{', in the same step' * is_at_once}."
    if reached := sorted(set().union(*(report.reached for report in reports)) - set(tasks)):
        others = "every other worker" if len(reached) + len(tasks) == len(caveats.tasks) > 3 else listed(reached)
        consequence += f" {capitalized(collective_name(first.collective or OpKind()))} spread it to {others}."
    return replace(finding, explanation=explanation, consequence=consequence, workers=tuple(map(str, tasks)))


def _unexplained_arrival(finding: Finding, kind: OpKind, receivers: Sequence[Task], caveats: JobCaveats) -> Finding:
    """No dump shows an origin. The sender is among the workers that were not seen to receive the value."""
    health, carrier = finding.path[0].health, collective_name(kind)
    made, suspects = kinds_in(flags_of(health)), [task for task in caveats.tasks if task not in receivers]
    is_total = kind.collective and not flags_of(health) & NAN
    if is_total and not suspects and not caveats.lacks_workers:
        dtype = (health and health.dtype) or "float"
        return replace(
            finding,
            certain=not caveats.blind,
            cause="all_reduce_overflow",
            explanation=f"{capitalized(carrier)} made {made}: each worker's part was finite, and their total passed "
            f"the largest {dtype}.",
            suggestion="Reduce in float32, or divide each worker's part by the number of replicas first.",
            doubt="Some records of this job are missing." if caveats.blind else None,
            workers=tuple(map(str, receivers)),
        )
    is_known = len(suspects) == 1 and (caveats.is_size_known or not caveats.lacks_workers)
    sender = str(suspects[0]) if is_known else "another worker"
    whose = ", whose dump is missing" if caveats.lacks_workers and set(suspects) <= set(caveats.missing) else ""
    return replace(
        finding,
        explanation=f"{made} arrived on {listed(receivers)} through {carrier}, from {sender}{whose}.",
        doubt="The op that made it is in none of these dumps.",
        worker=sender if is_known else None,
        workers=(sender,) * is_known,
    )


def _job_ref(job: JobRecording, worker: int, text: str) -> str:
    ref = _existing(job.workers[worker].recording, text)
    return str(job.merged(worker, ref)) if ref else ""


def _symptoms(job: JobRecording, worker: int, own: Diagnosis) -> Iterator[Symptom]:
    name = str(job.workers[worker].membership.task)
    return (replace(symptom, worker=name, ref=_job_ref(job, worker, symptom.ref)) for symptom in own.symptoms)


def _warnings(job: JobRecording, diagnoses: Sequence[Diagnosis]) -> Iterator[str]:
    """Each worker's most pressing comes before any worker's second."""
    tasks: dict[str, list[Task]] = defaultdict(list)
    for warnings in itertools.zip_longest(*(own.warnings for own in diagnoses)):
        for worker, warning in zip(job.workers, warnings, strict=True):
            tasks[warning].append(worker.membership.task)
    return (seen_on(listed(warned), warning) for warning, warned in tasks.items() if warning)
