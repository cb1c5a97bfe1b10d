"""The diagnosis of a run from a pack, which was made while all of its steps were still there."""

from __future__ import annotations

import msgspec

from ..store.recording import Recording
from .results import Diagnosis


def stored_diagnosis(recording: Recording) -> Diagnosis | None:
    excerpt = recording.annotations.excerpt
    if excerpt is None or not recording.complete:
        return None
    try:
        diagnosis = msgspec.json.decode(excerpt.diagnosis, type=Diagnosis)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    notes = [loss for file in recording.files for loss in file.losses()]
    if (len(recording.executions), len(recording.traces)) != (excerpt.executions, excerpt.traces):
        notes.append("Some of the events that were packed are missing. The findings are those of the whole run.")
    return msgspec.structs.replace(diagnosis, name=recording.name, notes=(*diagnosis.notes, *notes))
