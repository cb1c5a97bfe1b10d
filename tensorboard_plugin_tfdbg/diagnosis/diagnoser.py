"""Diagnoses a run, and as it grows carries on from where it was."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..dialects.registry import UNKNOWN
from ..store.jobs.job_recording import JobRecording
from ..store.model.recording import Recording
from ..structure.navigator import Navigator
from .explain.findings import Grounds, grounds_key, write_findings
from .explain.guard_replays import with_replays
from .explain.near_overflow import overflow_warnings
from .explain.recording_caveats import find_caveats
from .explain.truncation import supported_findings
from .explain.workers import with_workers_named
from .jobs.job_verdict import diagnose_job
from .propagation.run_walk import RunWalk
from .propagation.walk_context import State
from .results import Diagnosis, verdict_on
from .roots.hypotheses import Fault
from .roots.inference import with_root
from .stored_diagnoses import stored_diagnosis, stored_job_diagnosis
from .symptoms.collection import look_for_symptoms

_LONGEST_NAME = 60
_UNSETTLED_CALLS = 3  # Without their own records, the last calls' bounds can still move.


class _Diagnosed(NamedTuple):
    """One worker of a job."""

    recording: Recording
    diagnosis: Diagnosis
    diagnoser: Diagnoser | None


class Diagnoser:
    def __init__(self) -> None:
        self._state = State()
        self._seen = (0, 0, 0)
        self._lossy = False
        self._workers: dict[int, _Diagnosed] = {}
        self.navigator: Navigator | None = None
        self.first_fault: Fault | None = None

    def diagnose(self, recording: Recording) -> Diagnosis:
        if isinstance(recording, JobRecording):
            self.navigator = Navigator(recording, self.navigator)
            own = [self._diagnose_worker(number, one.recording) for number, one in enumerate(recording.workers)]
            return stored_job_diagnosis(recording) or diagnose_job(recording, own)
        navigator = Navigator(recording, self.navigator)
        if stored := stored_diagnosis(recording) or _in_unknown_dialect(recording):
            self.navigator, self._state = navigator, State()
            return stored
        caveats = find_caveats(recording)
        if caveats.lossy != self._lossy or self._earliest_news(recording) <= self._state.until:
            self._state = State()
        elif self.navigator is None or navigator.wiring is not self.navigator.wiring:
            self._state.flows.clear()
            self._state.steady_states.clear()
        self.navigator, self._lossy = navigator, caveats.lossy
        self._seen = len(recording.executions), len(recording.traces), len(recording.context_times)

        RunWalk(navigator, self._state, caveats.lossy).advance(_settled_until(recording))
        provisional = self._state.fork()
        walk = RunWalk(navigator, provisional, caveats.lossy)
        if recording.complete:
            walk.advance(math.inf)
        walk.conclude()

        grounds: Grounds = {}
        findings, notes = write_findings(navigator, provisional.ledger, caveats, grounds)
        findings, truncation_notes = supported_findings(navigator, findings, caveats.truncated)
        findings, guard_notes, files = with_replays(navigator, findings, grounds)
        found = (grounds.get(grounds_key(finding)) if finding.harmful else None for finding in findings)
        faults = [one and Fault(navigator, finding, *one) for finding, one in zip(findings, found, strict=True)]
        findings = [with_root(fault) if fault else finding for finding, fault in zip(findings, faults, strict=True)]
        self.first_fault = faults[0] if faults else None
        verdict = verdict_on(findings, caveats.blind)
        warnings = [] if verdict == "harmful" else overflow_warnings(navigator)
        symptoms, unchecked, symptom_notes = look_for_symptoms(navigator, findings, warnings)
        return Diagnosis(
            name=recording.name,
            verdict=verdict,
            notes=(*caveats.notes, *notes, *truncation_notes, *guard_notes, *symptom_notes),
            findings=tuple(with_workers_named(recording, findings)),
            files=tuple(files),
            warnings=tuple(warning.text for warning in warnings),
            symptoms=symptoms,
            unchecked_symptoms=unchecked,
        )

    def _diagnose_worker(self, number: int, recording: Recording) -> Diagnosis:
        """A walk's state is large, so it is kept only for a worker that has been seen to grow."""
        known = self._workers.get(number)
        if known is None or known.recording is not recording:
            diagnoser = (known and known.diagnoser) or Diagnoser()
            grows = known is not None and (known.recording.complete or known.diagnoser is not None)
            known = _Diagnosed(recording, diagnoser.diagnose(recording), diagnoser if grows else None)
            self._workers[number] = known
        return known.diagnosis

    def _earliest_news(self, recording: Recording) -> float:
        """Files are flushed separately, so a record can arrive after later ones have been walked."""
        if self._state.until == -math.inf:  # Nothing has been, so there is no need to go through every time.
            return math.inf
        executions, traces, context = self._seen
        return min(
            float(recording.executions.time[executions:].min(initial=math.inf)),
            float(recording.traces.time[traces:].min(initial=math.inf)),
            *recording.context_times[context:],
        )


def _in_unknown_dialect(recording: Recording) -> Diagnosis | None:
    """Without the meaning of its ops, any origin would be a guess."""
    header = recording.annotations.header
    if header is None or recording.dialect is not UNKNOWN:
        return None
    note = (
        f"This run was recorded from {header.dialect[:_LONGEST_NAME]!r}, a framework that this version of the NaN "
        "Debugger does not know. Upgrade tensorboard_plugin_tfdbg to diagnose it."
    )
    return Diagnosis(name=recording.name, verdict="unknown", notes=(note,), findings=())


def _settled_until(recording: Recording) -> float:
    """The time up to which, most likely, every record has been read."""
    calls, executions, traces = recording.calls, recording.executions, recording.traces
    if not len(executions):
        return float(calls.time[-_UNSETTLED_CALLS - 1]) if len(calls) > _UNSETTLED_CALLS else -math.inf
    # A call that ended after the last trace that we have may have more to come.
    last_trace = float(traces.time[-1]) if len(traces) else -math.inf
    is_ahead = len(calls) > 0 and calls.time[-1] >= last_trace
    if not is_ahead:
        return float(executions.time[-1])
    return min(float(executions.time[-1]), math.nextafter(last_trace, -math.inf))
