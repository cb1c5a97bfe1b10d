"""Makes of a run the smaller one that goes into a pack."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ..diagnosis.diagnoser import Diagnoser
from ..diagnosis.results import Diagnosis
from ..diagnosis.stored_diagnoses import with_refs
from ..formats import side_file as records
from ..formats.guard_records import Replay
from ..store.discovery.file_sets import FileSet
from ..store.discovery.scripts import Scripts
from ..store.jobs.job_recording import JobRecording
from ..store.model.refs import parse_ref
from ..structure.navigator import Navigator
from .contents import Contents
from .pack_events import EventCopier
from .pack_guard_files import GuardFiles
from .pack_positions import stated_positions
from .pack_selection import MAX_EVENTS, Selection, choose_workers, refs_of, select, steps_by_interest
from .pack_side_file import histories, lasting_records, trainings
from .pack_values import MAX_VALUE_BYTES, Values
from .pack_writer import PackWriter
from .privacy import Privacy
from .shared_run import SharedRun, spell_steps, users_sources


class Excerpt(NamedTuple):
    file_set: FileSet  # The first of those that it was made from.
    files: dict[str, bytes]  # By their kinds.
    saved: dict[str, bytes]  # What the guard saved, by its path from the run's folder.


class _Part(NamedTuple):
    """A run, or one worker of a job."""

    worker: int
    file_set: FileSet
    navigator: Navigator
    diagnosis: Diagnosis
    selection: Selection


def excerpts_of(run: SharedRun, share: float, contents: Contents) -> Iterator[Excerpt]:
    """One for each worker that is kept. `share` is how much of a pack's room they may take together."""
    recording, privacy = run.navigator.recording, run.privacy
    steps, members = steps_by_interest(recording, run.diagnosis.findings), list(_members(run))
    share /= len(members)
    parts = [
        _Part(worker, file_set, navigator, own, select(navigator, own, steps, int(MAX_EVENTS * share)))
        for worker, file_set, navigator, own in members
    ]
    kept = sum(len(part.selection.executions) + len(part.selection.traces) for part in parts)
    is_whole = kept == len(recording.executions) + len(recording.traces) and not recording.annotations.excerpt
    kept_steps = spell_steps(step for part in parts for step in part.selection.steps)
    events = "every event of the run" if is_whole else f"the events of {kept_steps}"
    if isinstance(recording, JobRecording) and len(parts) < len(recording.workers):
        events += f" on {len(parts):,} of its {len(recording.workers):,} workers"
    contents.add_run(run, events)
    contents.events_left_out += len(recording.executions) + len(recording.traces) - kept
    lacking = " or ".join(["source text"] * (not privacy.source) + ["tensor values"] * (not privacy.values))
    summary = f"This pack holds {events}{lacking and f', without {lacking}'}. The findings are those of the whole run."

    stated = records.Excerpt(b"", 0, 0, summary)
    if isinstance(recording, JobRecording):
        job_diagnosis = privacy.applied_to(_with_workers_refs(recording, run.diagnosis, parts))
        stated = replace(stated, job_diagnosis=msgspec.json.encode(job_diagnosis), workers=len(parts))
    for part in parts:
        yield _copy(part, stated, int(MAX_VALUE_BYTES * share), privacy, contents)
        stated = replace(stated, job_diagnosis=b"")


def _members(run: SharedRun) -> Iterator[tuple[int, FileSet, Navigator, Diagnosis]]:
    recording = run.navigator.recording
    if not isinstance(recording, JobRecording):
        yield 0, run.location.file_sets[0], run.navigator, run.diagnosis
        return
    for number in choose_workers(recording, run.diagnosis):
        own = recording.workers[number].recording
        yield number, run.location.workers[number].file_sets[0], Navigator(own), Diagnoser().diagnose(own)


def _with_workers_refs(job: JobRecording, diagnosis: Diagnosis, parts: list[_Part]) -> Diagnosis:
    places = {part.worker: place for place, part in enumerate(parts)}

    def local(text: str) -> str:
        if (ref := parse_ref(text)) is None:
            return ""
        worker, own = job.local(ref)
        return f"{places[worker]}:{parts[places[worker]].selection.renumbered(str(own))}"

    return with_refs(replace(diagnosis, files=()), local)


def _copy(part: _Part, stated: records.Excerpt, value_bytes: int, privacy: Privacy, contents: Contents) -> Excerpt:
    navigator, recording, selection = part.navigator, part.navigator.recording, part.selection
    values = Values(navigator, privacy, contents, value_bytes)
    guard_files = GuardFiles(part.file_set, privacy, contents, values.take)
    saved = {name: data for one in recording.annotations.guard.replays for name, data in guard_files.of(one).items()}
    values.choose(selection)

    (script,) = Scripts().of([part.file_set])
    header = replace(recording.annotations.header or records.Header(recorder="dump"), script=script)
    with_text = users_sources(recording, part.diagnosis) if privacy.source else set()
    writer = PackWriter(recording, header, privacy, with_text)
    writer.copy_graphs()
    events = EventCopier(recording, writer, values, privacy)
    events.copy_executions(selection.executions)
    events.copy_traces(selection.traces)

    diagnosis = privacy.applied_to(replace(with_refs(part.diagnosis, selection.renumbered), files=tuple(saved)))
    counts = {"executions": len(selection.executions), "traces": len(selection.traces)}
    harms = [ref for one in part.diagnosis.findings if one.harmful for ref in refs_of(one)[:1] if navigator.exists(ref)]
    side_file: list[records.Annotation] = [
        replace(stated, diagnosis=msgspec.json.encode(diagnosis), **counts),
        *(_with_only(saved, one) if isinstance(one, Replay) else one for one in lasting_records(recording)),
        *stated_positions(navigator, selection),
        *histories(recording, list(map(navigator.time, harms)), writer, privacy),
        *trainings(recording, writer, privacy),
        writer.take_details(),
        records.End(recording.start_time),
    ]
    for record in side_file:
        writer.annotate(privacy.applied_to(record))
    contents.sources += [privacy.text(source.path) for source in writer.sources.texts]
    contents.has_extremes |= events.has_extremes
    return Excerpt(part.file_set, writer.files.contents(), saved)


def _with_only(saved: dict[str, bytes], replay: Replay) -> Replay:
    return replace(replay, files=[name for name in replay.files if name in saved])
