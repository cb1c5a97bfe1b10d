"""The JSON of the views' routes, which `frontend/src/api/types.ts` is generated from.

They serve the page alone, and change with it. A position counts executions and traces together, by time. A state
is a `event_states.State`, and a step is a training step.
"""

from __future__ import annotations

from typing import Literal

import msgspec

from ..comparison.results import Comparison
from ..diagnosis.results import Phase
from ..formats.health import Health
from ..formats.progress_records import Stage
from .replies import EventRow, Link

Role = Literal["origin", "feeds origin", "spread", "harmless"]  # What part an alert had in the run's faults.
LayerMeasure = Literal["activation", "gradient", "weight", "update"]


class Lane(msgspec.Struct, frozen=True, kw_only=True):
    """One number for each bucket in each list."""

    id: str
    title: str
    events: list[int]
    alerts: list[int]  # Without the harmless ones.
    harmless: list[int]
    worst: list[int]


class Span(msgspec.Struct, frozen=True, kw_only=True):
    begin: int
    end: int
    name: str
    ref: str | None


class Gap(msgspec.Struct, frozen=True, kw_only=True):
    position: int
    steps: int  # How many were left out before it.


class Marker(msgspec.Struct, frozen=True, kw_only=True):
    position: int
    finding: int  # Its place in the diagnosis.


class Tracks(msgspec.Struct, frozen=True, kw_only=True):
    total: int
    begin: int
    end: int
    bucket: int  # Events in each.
    steps: list[int]  # Where each bucket begins. -1 before the first step.
    lanes: list[Lane]
    calls: list[Span]  # Only if few are in range.
    names: list[str]  # Of each event, if few are in range.
    gaps: list[Gap]
    markers: list[Marker]  # All of the run's.


class Located(msgspec.Struct, frozen=True, kw_only=True):
    ref: str
    step: int | None
    begin: int  # Of its step.
    end: int


class Row(msgspec.Struct, frozen=True, kw_only=True):
    event: EventRow
    state: int
    role: Role | None
    place: str | None  # Such as "train.py:41".
    device: str | None  # Its title, if the run has several.


class Rows(msgspec.Struct, frozen=True, kw_only=True):
    total: int
    begin: int
    rows: list[Row]


class RowOf(msgspec.Struct, frozen=True, kw_only=True):
    row: int  # How many rows come before the event.
    listed: bool  # Whether it is that row itself.
    around: Rows


class Device(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    title: str  # What tells it from the others.


class Facets(msgspec.Struct, frozen=True, kw_only=True):
    """What the filters can choose from."""

    op_types: list[str]
    devices: list[Device]


class AlertRow(msgspec.Struct, frozen=True, kw_only=True):
    ref: str  # Of its first alert in that role, like the position, the time and the step.
    position: int
    role: Role | None
    tensor: str
    op_type: str
    is_eager: bool  # Its name is then its type and its line.
    device: str
    wall_time: float
    training_step: int | None
    stage: Stage | None
    nan: int  # How many of its events held one.
    neg_inf: int
    pos_inf: int
    events: int


class AlertTable(msgspec.Struct, frozen=True, kw_only=True):
    total: int
    unfiltered: int
    begin: int
    rows: list[AlertRow]


class GraphNode(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    link: Link
    slot: int | None  # Only for an op that has several.
    graph_name: str | None
    backward: bool
    on_path: bool
    hidden_inputs: int
    hidden_consumers: int
    opens_inputs: bool  # Whether asking for more would show any.
    opens_consumers: bool


# A leap leaves out ops, as where a value goes round a loop. A gradient edge leads from an op to its gradient.
EdgeKind = Literal["wire", "leap", "gradient"]


class Edge(msgspec.Struct, frozen=True, kw_only=True):
    start: str
    end: str
    kind: EdgeKind
    on_path: bool


class Neighbourhood(msgspec.Struct, frozen=True, kw_only=True):
    centre: str
    nodes: list[GraphNode]
    edges: list[Edge]


class Jump(msgspec.Struct, frozen=True, kw_only=True):
    label: str
    ref: str


class Jumps(msgspec.Struct, frozen=True, kw_only=True):
    within: str | None
    outer: Jump | None
    inner: list[Jump]
    forward: Jump | None
    gradient: Jump | None
    iteration: int  # Among the recorded values of this tensor in this call.
    iterations: int
    previous_iteration: str | None
    next_iteration: str | None


class HistoryPoint(msgspec.Struct, frozen=True, kw_only=True):
    first_step: int
    last_step: int
    peak: float | None  # The largest finite absolute value.
    state: int
    health: Health | None  # Of its first bad event.
    ref: str | None  # That event, or else its first. Null if its events were left out.


class TensorHistory(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    dtype: str | None
    limit: float | None
    checked: bool  # Whether the recording would show a NaN in it.
    complete: bool  # False if there were too many values, and the peaks are of some only.
    points: list[HistoryPoint]
    sheet: int  # Which heatmap of layers goes with it.
    stage: Stage | None = None  # Null in training.
    has_record: bool = True  # False for an op that left no event in any step.
    given: Jump | None = None  # For such an op, the input that says most about it.


class Layer(msgspec.Struct, frozen=True, kw_only=True):
    """One number for each range of steps in each list."""

    name: str
    phase: Phase | None
    growth: list[float | None]  # Of the tensor that grew most, in powers of ten.
    states: list[int]
    makers: list[int]  # That tensor, or one that was bad.
    growth_began: int | None  # The range in which it began to rise far faster than the steps go by.


class Layers(msgspec.Struct, frozen=True, kw_only=True):
    first_steps: list[int]
    last_steps: list[int]
    has_sizes: bool
    left_out: int
    layers: list[Layer]


class TrainingEntry(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    measures: list[LayerMeasure]  # Those that were recorded.


class Spot(msgspec.Struct, frozen=True, kw_only=True):
    """Where in the health view something is to be marked."""

    training: int
    measure: LayerMeasure  # The one that shows it best.
    rows: dict[str, int]  # By measure. It has none if it is in no layer.
    step: int | None


class Trainings(msgspec.Struct, frozen=True, kw_only=True):
    trainings: list[TrainingEntry]
    symptoms: list[Spot]  # In the order of the diagnosis.


class ComparedRuns(msgspec.Struct, frozen=True, kw_only=True):
    """The open run is `b`."""

    comparison: Comparison
    spot: Spot | None  # Of the first difference.


class Series(msgspec.Struct, frozen=True, kw_only=True):
    """One number for each range of steps in each list."""

    peak: list[float | None]  # Of the loss, the mean. Under this name, `--no-values` rounds it.
    states: list[int]  # Empty if all are fine.


class SignalRow(msgspec.Struct, frozen=True, kw_only=True):
    signal: int
    layer: str  # Without the scopes that all the rows share.
    name: str  # Of the weight, or else the op's type.
    dtype: str
    file: str | None
    line: int | None
    cell: int | None
    own: Series
    other: Series | None = None  # In the run that it is compared with.
    least: float | None = None  # Below this and from the next, it is near a limit of its dtype.
    most: float | None = None
    dead: list[float | None] | None = None  # The shares of its units.
    saturated: list[float | None] | None = None


class HealthMap(msgspec.Struct, frozen=True, kw_only=True):
    first_steps: list[int]
    last_steps: list[int]
    loss: SignalRow | None
    loss_scale: SignalRow | None
    low: int  # The ends of the colour scale, in powers of ten.
    high: int
    total: int
    begin: int
    rows: list[SignalRow]
    overview: list[Series]  # All the rows, merged into a few bands of a few columns.


class KeptTensor(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    label: str
    group: str
    own: bool  # It belongs to the selected event. The first of those is the one to look at.
    op_type: str | None  # Of the op whose input or output it is. Null for the batch and the weights.
    op_name: str | None


class KeptTensors(msgspec.Struct, frozen=True, kw_only=True):
    tensors: list[KeptTensor]
    losses: list[str]  # A sentence for each file of the guard's that cannot be read.


class Histogram(msgspec.Struct, frozen=True, kw_only=True):
    """Of the finite elements, in bins of equal width."""

    low: float
    high: float
    counts: list[int]


class TensorSummary(msgspec.Struct, frozen=True, kw_only=True):
    shape: list[int]
    health: Health
    first_bad: list[int] | None
    histogram: Histogram | None


class Heatmap(msgspec.Struct, frozen=True, kw_only=True):
    block_rows: int
    block_columns: int
    values: list[list[float | None]]
    states: list[list[int]]


class Cells(msgspec.Struct, frozen=True, kw_only=True):
    row: int
    column: int
    values: list[list[str]]


class BadElement(msgspec.Struct, frozen=True, kw_only=True):
    at: list[int] | None


class SourceEntry(msgspec.Struct, frozen=True, kw_only=True):
    index: int
    path: str
    cell: int | None  # Its number, if it is a cell of a notebook.
    host: str
    user: bool


class SourceFiles(msgspec.Struct, frozen=True, kw_only=True):
    files: list[SourceEntry]


class LineMark(msgspec.Struct, frozen=True, kw_only=True):
    line: int
    ran: int  # How many of its ops left an event in the selected step.
    worst: int


class LineMarks(msgspec.Struct, frozen=True, kw_only=True):
    file: int
    marks: list[LineMark]


REPLIES = (
    *(Tracks, Located, Rows, RowOf, Facets, AlertTable, Neighbourhood, Jumps, TensorHistory, Layers),
    *(
        Trainings,
        HealthMap,
        ComparedRuns,
        KeptTensors,
        TensorSummary,
        Heatmap,
        Cells,
        BadElement,
        SourceFiles,
        LineMarks,
    ),
)
