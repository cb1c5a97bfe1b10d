"""Makes of one recording the smaller one that goes into a pack."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ..diagnosis.navigator import Navigator
from ..diagnosis.results import Diagnosis
from ..formats import annotations as records
from ..formats.messages import DebugEvent
from ..store.file_sets import FileSet
from ..store.recording import Recording
from ..store.refs import ExecutionRef, OpRef, TraceRef, parse_ref
from .context import ContextCopier, Files, metadata_of
from .events import EventCopier
from .privacy import Privacy, rewritten
from .runs import Contents, spell_steps, users_sources
from .selection import MAX_EVENTS, Selection, refs_of, select
from .side_file import histories, lasting_records
from .values import MAX_VALUE_BYTES, Values


class Part(NamedTuple):
    """A run, or one worker of a job."""

    file_set: FileSet  # Its first.
    navigator: Navigator
    diagnosis: Diagnosis


class Excerpt(NamedTuple):
    files: Files
    saved: dict[str, bytes]  # What the guard saved, by its path from the run's folder.
    steps: set[int]
    is_whole: bool


def excerpt_of(part: Part, steps: Sequence[int], share: float, privacy: Privacy, contents: Contents) -> Excerpt:
    """`share` is how much of a pack's room it may take."""
    navigator, recording, findings = part.navigator, part.navigator.recording, part.diagnosis.findings
    selection = select(navigator, findings, steps, int(MAX_EVENTS * share))
    values = Values(navigator, privacy, contents, int(MAX_VALUE_BYTES * share))
    saved = values.of_guard(part.file_set)
    values.choose(selection)

    files = Files()
    files.append("metadata", _metadata(recording, privacy))
    with_text = users_sources(recording, part.diagnosis) if privacy.source else set()
    context = ContextCopier(recording, files, privacy, with_text)
    context.copy_graphs()
    events = EventCopier(recording, files, context, values, privacy)
    events.copy_executions(selection.executions)
    events.copy_traces(selection.traces)

    counts = len(selection.executions), len(selection.traces)
    is_whole = counts == (len(recording.executions), len(recording.traces)) and not recording.annotations.excerpt
    kept_steps = _steps_in(recording, selection)
    summary = _summary(kept_steps, is_whole, privacy)
    diagnosis = msgspec.structs.replace(_renumbered(part.diagnosis, selection), files=tuple(saved))
    harms = [ref for finding in findings if finding.harmful for ref in refs_of(finding)[:1] if navigator.exists(ref)]
    side_file: list[records.Annotation] = [
        recording.annotations.header or records.Header(recorder="dump"),
        records.Excerpt(msgspec.json.encode(privacy.applied_to(diagnosis)), *counts, summary),
        *(
            msgspec.structs.replace(record, files=list(saved)) if isinstance(record, records.Replay) else record
            for record in lasting_records(recording)
        ),
        *histories(recording, list(map(navigator.time, harms)), context, privacy),
        events.details(),
        records.End(recording.start_time),
    ]
    for record in side_file:
        files.append(records.KIND, records.encode(privacy.applied_to(record)))
    contents.sources += [privacy.text(source.path) for source in context.texts]
    contents.has_extremes |= events.has_extremes
    return Excerpt(files, saved, kept_steps, is_whole)


def _metadata(recording: Recording, privacy: Privacy) -> bytes:
    event = DebugEvent(wall_time=recording.start_time, debug_metadata=metadata_of(recording))
    event.debug_metadata.has_annotations = True
    privacy.apply_to_message(event)
    return event.SerializeToString()  # type: ignore[no-any-return]


def _steps_in(recording: Recording, selection: Selection) -> set[int]:
    calls = recording.calls
    in_steps = selection.traces[~recording.site_in_dataset[recording.traces.site[selection.traces]]]
    stated = recording.annotations.traces.column("step", recording.traces.offset[in_steps], -1)
    executions = selection.executions
    if recording.executions.is_call[executions].any() and not recording.has_eager_steps:  # The rest is set-up.
        executions = executions[recording.executions.is_call[executions]]
    return set(np.concatenate([recording.steps[executions], calls.step[calls.of_traces(in_steps)], stated]).tolist())


def _summary(steps: set[int], is_whole: bool, privacy: Privacy) -> str:
    events = "every event of the run" if is_whole else f"events of {spell_steps(steps)} only"
    source = "the text of libraries" if privacy.source else "all source text"
    values = "tensors that did not fit" if privacy.values else "all tensor values"
    return f"This is a pack, with {events}. It leaves out {source}, and {values}. The findings are the whole run's."


def _renumbered(diagnosis: Diagnosis, selection: Selection) -> Diagnosis:
    places = {
        ExecutionRef: {index: place for place, index in enumerate(selection.executions.tolist())},
        TraceRef: {index: place for place, index in enumerate(selection.traces.tolist())},
    }

    def renumber(name: str, value: Any) -> Any:
        ref = parse_ref(value) if name == "ref" and isinstance(value, str) else None
        if ref is None:
            return value
        event = ref.near if isinstance(ref, OpRef) else ref
        if event.index not in places[type(event)]:
            return ""
        moved = type(event)(places[type(event)][event.index])
        return str(OpRef(ref.number, moved) if isinstance(ref, OpRef) else moved)

    return rewritten(diagnosis, renumber)
