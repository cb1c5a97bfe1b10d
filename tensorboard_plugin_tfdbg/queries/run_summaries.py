"""What the list of runs says of each, and which of them to open first."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ..diagnosis.results import Diagnosis
from ..formats.progress_records import heartbeat_seconds
from ..store.discovery.run_locations import RunLocation
from ..store.jobs.job_recording import JobRecording
from ..store.model.recording import Recording
from .replies import RunSummary

_GROWING_SECONDS = 10.0
_HEARTBEATS_MISSED = 2


@dataclass(frozen=True)
class RunFacts:
    """The little that is kept of a recording whose events have been freed."""

    modes: tuple[str, ...] = ()
    windowed: bool = False
    guarded: bool = False
    excerpt: str | None = None
    has_ended: bool | None = None  # TensorFlow's dumps do not say.
    paused: bool = False
    last_step: int | None = None
    executions: int = 0
    traces: int = 0
    alerts: int = 0
    trainings: int = 0

    @classmethod
    def of(cls, recording: Recording) -> RunFacts:
        excerpt = recording.annotations.excerpt
        return cls(
            modes=tuple(mode.name for mode in recording.modes),
            windowed=recording.is_windowed,
            guarded=bool(recording.annotations.guard),
            excerpt=excerpt.summary if excerpt else None,
            has_ended=recording.annotations.ended if recording.annotations else None,
            paused=recording.annotations.paused,
            last_step=_last_step(recording),
            executions=len(recording.executions),
            traces=len(recording.traces),
            alerts=len(recording.alerts),
            trainings=len({record.number for record in recording.annotations.trainings[:]}),
        )


def _last_step(recording: Recording) -> int | None:
    """As its writer has stated it. In a job, that of the slowest worker."""
    if isinstance(recording, JobRecording):
        steps = (_last_step(worker.recording) for worker in recording.workers)
        return min((step for step in steps if step is not None), default=None)
    checked = recording.annotations.guard.checked
    return checked.steps - 1 if checked and checked.steps else recording.annotations.progress.last_step


@dataclass(frozen=True)
class RunStatus:
    """How far a run has been read, and what has been found."""

    revision: int
    diagnosis: Diagnosis | None = None
    facts: RunFacts = RunFacts()
    reading: bool = True
    progress: float = 0.0
    modified: float = 0.0
    error: str | None = None


def summary(location: RunLocation, status: RunStatus) -> RunSummary:
    facts, silence = status.facts, abs(time.time() - status.modified)
    patience = _HEARTBEATS_MISSED * heartbeat_seconds(status.modified - location.file_sets[0].start_time)
    return RunSummary(
        name=location.name,
        title=location.title,
        start_time=location.file_sets[0].start_time,
        state="failed" if status.error else "reading" if status.reading else "ready",
        error=status.error,
        progress=status.progress,
        growing=silence < _GROWING_SECONDS,
        running=not facts.has_ended and silence < _GROWING_SECONDS + patience * (facts.has_ended is False),
        unfinished=facts.has_ended is False,
        paused=facts.paused,
        modified=status.modified,
        last_step=facts.last_step,
        newer=None,
        revision=status.revision,
        verdict=status.diagnosis.verdict if status.diagnosis else None,
        modes=list(facts.modes),
        windowed=facts.windowed,
        guarded=facts.guarded,
        excerpt=facts.excerpt,
        executions=facts.executions,
        traces=facts.traces,
        alerts=facts.alerts,
        symptoms=len(status.diagnosis.symptoms) if status.diagnosis else 0,
        trainings=facts.trainings,
    )


def run_list(runs: Sequence[tuple[RunLocation, RunStatus]]) -> tuple[list[RunSummary], str | None]:
    """Given the oldest first, it lists the newest first, with the name of the one to open."""
    summaries = [summary(*run) for run in runs]
    # A folder's latest run supersedes its earlier ones, so a fault that was fixed is not shown first.
    folders = (os.path.dirname(location.file_sets[0].prefix) for location, _ in runs)
    # But a program under `tfdbg run` may also start TensorFlow's recorder there, in a mode that tells nothing.
    places = [
        (folder, one.verdict == "unknown" and not one.windowed) for folder, one in zip(folders, summaries, strict=True)
    ]
    by_place = dict(zip(places, summaries, strict=True))
    latest = sorted(by_place.values(), key=lambda one: one.start_time)
    newest = (by_place[place] for place in places)
    summaries = [
        one if last is one else replace(one, newer=last.name) for one, last in zip(summaries, newest, strict=True)
    ]
    default = [one for one in latest if one.verdict == "harmful"] or latest
    return summaries[::-1], default[-1].name if default else None
