"""The JSON of the routes that the page uses. `frontend/src/api/types.ts` is generated from this file.

Ranges are half-open. A `ref` is an opaque string that names an execution, a trace, or a graph op that
left no trace; it stays valid as the run grows.
"""

from __future__ import annotations

from typing import Literal

import msgspec

from ..diagnosis.results import Diagnosis, Verdict
from ..formats.health import Health
from ..formats.progress_records import Stage

EventKind = Literal["execution", "trace", "op"]


class RunSummary(msgspec.Struct, frozen=True, kw_only=True):
    name: str  # For links and routes.
    title: str  # To show: its name or, where that says too little, its script and its start.
    start_time: float  # Seconds since the epoch.
    state: Literal["reading", "ready", "failed"]  # Counts and the verdict are final only when ready.
    error: str | None  # Why it failed.
    progress: float  # The share of its bytes that has been read, from 0 to 1.
    growing: bool  # Its files changed in the last few seconds.
    running: bool  # It has no end yet, and was written to as lately as a running program would have.
    unfinished: bool  # One of our recorders began it and has not ended it: the program is running, or was killed.
    paused: bool  # Its records end where the receiver holds its program.
    modified: float  # When its files last changed.
    last_step: int | None  # The last training step that was checked, if the recorder has said.
    newer: str | None  # In the overview, the name of the latest run in its folder, if that is another.
    revision: int  # Changes whenever any answer about the run may have changed.
    verdict: Verdict | None  # Null until the first diagnosis.
    modes: list[str]  # Such as ["FULL_HEALTH"].
    windowed: bool  # `tfdbg.record` made it, so events and counts cover the kept steps only.
    guarded: bool  # It is the guard's replay of a step that failed.
    excerpt: str | None  # For a pack, what it leaves out of the run.
    executions: int
    traces: int
    alerts: int
    symptoms: int
    trainings: int  # How many have a record of their loss and layers.


class Overview(msgspec.Struct, frozen=True, kw_only=True):
    """GET overview[?refresh=1]. `refresh` looks for new runs and new bytes at once."""

    logdir: str
    folder: str | None  # One of its local folders, to record into.
    searching: bool  # The first search for runs has not ended.
    notes: list[str]  # Folders that could not be searched, and why.
    runs: list[RunSummary]  # Newest first.
    default_run: str | None  # The one to open when the user has chosen none.


class RunDiagnosis(msgspec.Struct, frozen=True, kw_only=True):
    """GET diagnosis?run="""

    run: RunSummary
    diagnosis: Diagnosis | None  # Provisional while the run is being read.


class Timeline(msgspec.Struct, frozen=True, kw_only=True):
    """GET timeline?run=&buckets=[&kind=execution|trace][&begin=&end=]

    Bucket i covers the events `edges[i]` to `edges[i + 1]`. There are never more buckets than events.
    A function call counts as an alert if any trace inside it is one.
    """

    total: int
    edges: list[int]
    calls: list[int]  # How many of the bucket's events are function calls.
    alerts: list[int]  # How many hold NaN or Inf.
    nan: list[int]
    neg_inf: list[int]
    pos_inf: list[int]
    first_alert: list[int | None]  # The index of the bucket's first alert.


class Output(msgspec.Struct, frozen=True, kw_only=True):
    slot: int | None  # Null where a filter has made the position unknown.
    health: Health | None


class EventRow(msgspec.Struct, frozen=True, kw_only=True):
    ref: str
    kind: EventKind
    index: int | None  # Among the events of its kind. Null for an op.
    wall_time: float | None
    step: int | None  # Each function and eager op counts its own.
    training_step: int | None  # This and the stage are as in a finding.
    stage: Stage | None
    iteration: int | None  # Of a trace's loop, from 0. Only our own recorder keeps it.
    op_type: str | None  # Null while the op's record has not arrived. For a call, the function's name.
    op_name: str | None
    graph_name: str | None
    is_call: bool
    alert: bool
    outputs: list[Output]  # At most 8 in a list of events; those that hold NaN or Inf are kept first.
    output_count: int


class Events(msgspec.Struct, frozen=True, kw_only=True):
    """GET events?run=&kind=execution|trace&begin=&end=. At most 500 rows; `end` may lie past the total."""

    total: int
    begin: int
    rows: list[EventRow]


class Link(msgspec.Struct, frozen=True, kw_only=True):
    """An input or a consumer, with the health of its value in the same call and loop iteration."""

    ref: str | None  # Null if the recording does not hold the op.
    op_type: str | None
    op_name: str | None
    health: Health | None
    remark: str | None  # Why there is no ref or no health.


class StackFrame(msgspec.Struct, frozen=True, kw_only=True):
    file: str | None  # Null if the frame or its file was never written.
    line: int | None
    cell: int | None  # Its number, if the file is a cell of a notebook.
    function: str | None
    file_index: int | None  # For `source_files/file`.
    user: bool
    code: str | None


class EventDetail(msgspec.Struct, frozen=True, kw_only=True):
    """GET event?run=&ref="""

    event: EventRow
    position: int  # Among executions and traces together, by time.
    finding: int | None  # For an alert, the place in the diagnosis of the finding that it belongs to.
    device: str | None
    inputs: list[Link]  # At most 100, like consumers.
    input_count: int
    consumers: list[Link]
    consumer_count: int
    forward: Link | None  # For a gradient op, the op that it differentiates.
    stack: list[StackFrame]  # Innermost first.
    focus_frame: int | None  # The position in `stack` of the frame to show first.
    execution_index: int | None  # This execution, or the call in which this trace or op ran.
    trace_index: int | None  # This trace, or for a call its first alert or else its first trace.
    alert_position: int | None  # Among all alerts in time order, from 0. Null if it is no alert.
    previous_alert: str | None  # Refs.
    next_alert: str | None


class AlertAt(msgspec.Struct, frozen=True, kw_only=True):
    """GET alert?run=&position="""

    ref: str


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """The body of every 400 and 404."""

    error: str


REPLIES = (Overview, RunDiagnosis, Timeline, Events, EventDetail, AlertAt, Failure)
