"""The side file of our own recordings: what tfdbg2 has no field for. docs/internals/file-format.md describes it.

It has TFRecord framing, and each payload is one MessagePack map. An event is named by the offset of its
record in its own file, so damage to one file cannot shift the meaning of another.
"""

from __future__ import annotations

from typing import Literal, get_args

import msgspec
import numpy as np

from .guard_records import GuardRecord
from .health import Health
from .input_records import StepInputs
from .progress_records import ProgressRecord
from .training_records import LayerOfOp, Training, Unwatched

KIND = "annotations"
VERSION = 1
NO_ITERATION = -1

EXECUTION_ROW = np.dtype([("offset", "<i8"), ("step", "<i8"), ("forward_tensor_id", "<i8")])
TENSOR_ROW = np.dtype(
    [
        *[("offset", "<i8"), ("slot", "<i4"), ("step", "<i8"), ("iteration", "<i4")],
        *[("form", "<i4"), ("flags", "u1"), ("min", "<f8"), ("max", "<f8")],  # NaN where an extreme is not known.
    ]
)


class Header(msgspec.Struct, tag="header"):
    """The first record. Every version begins with one that has `version`."""

    # Set in place if the recorder gives up, which works on a full disk too.
    failed: bool = False
    version: int = VERSION
    recorder: Literal["record", "dump"] = "record"
    script: str = ""  # The path of what the process ran, or "notebook".
    dialect: str = "tensorflow"  # Whose ops and frames the run holds.


class GraphLinks(msgspec.Struct, tag="graph"):
    """How a graph is called. A function has a graph of its own for each place that calls it."""

    graph_id: str
    owner: str | None  # The op of the outer graph that runs it.
    first_input: int  # Which input of that op its first parameter receives.
    parameters: list[str]
    results: list[str]
    returned: int  # How many results the program gets. The rest are saved for the gradient.
    forward: dict[str, tuple[str, str]]  # For a gradient op, the graph id and the name of its forward op.
    # Each set of fetches of a TF1 stream has its own graph. For a variable's op, the first graph that had it.
    variables: dict[str, str] = {}


class VariableNames(msgspec.Struct, tag="variables"):
    by_handle_id: dict[int, str]


class Argument(msgspec.Struct, array_like=True):
    """An input of an eager op that made or wrote NaN or Inf."""

    offset: int
    position: int
    health: Health


class Form(msgspec.Struct, frozen=True, array_like=True):
    dtype: str | None
    shape: tuple[int | None, ...] | None
    size: int | None


class Note(msgspec.Struct, frozen=True):
    """Something that the writer knows to limit the diagnosis."""

    text: str
    blind: bool = False  # A fault could have gone unseen.


class Remark(msgspec.Struct, tag="remark"):
    """A note that belongs to no event."""

    note: Note


class Libraries(msgspec.Struct, tag="libraries"):
    """Where the recorded interpreter keeps its standard library, and installed packages."""

    standard: list[str]
    packages: list[str]


class CellNumber(msgspec.Struct, tag="cell"):
    """A source file is a cell of a notebook. It has a new number each time it is run, and the last one counts."""

    path: str
    number: int


class EventDetails(msgspec.Struct, tag="events"):
    """Written before the events that it describes."""

    executions: bytes  # EXECUTION_ROW
    outputs: bytes  # TENSOR_ROW, of executions.
    traces: bytes  # TENSOR_ROW
    forms: list[Form]
    arguments: list[Argument]
    session_runs: list[tuple[float, int]]  # When each ended, and its step.
    notes: list[Note] = []


class Gap(msgspec.Struct, tag="gap"):
    """Events up to `time` that nobody looked at: recording was off, or a buffer was full."""

    reason: Literal["paused", "dropped"]
    time: float


class Raised(msgspec.Struct, tag="raised"):
    """A call ended in an error, so its values were not seen."""

    time: float
    step: int
    function: str
    error: str


class Skipping(msgspec.Struct, tag="skipping"):
    """Events after `time` are left out, since they hold no NaN or Inf that is new."""

    last_step_began: float  # A value made since may have been used by one of them.
    time: float


class Resumed(msgspec.Struct, tag="resumed"):
    """Events are written again from `time` on."""

    time: float
    first_step_ended: float  # A value used until then may have been made by one that was left out.


class Watched(msgspec.Struct, frozen=True, array_like=True):
    """A tensor of a graph or, with no graph id, the result of an eager op."""

    graph_id: str
    name: str  # For an eager op, its type.
    slot: int
    dtype: str
    code_location: bytes = b""


class Magnitudes(msgspec.Struct, tag="magnitudes"):
    """The history of some tensors up to `time`. A row covers one recent step, or several older ones."""

    time: float
    tensors: list[Watched]
    first_steps: list[int]
    last_steps: list[int]
    # Both are zlib streams of rows by tensors.
    log2_peaks: bytes  # float32: of the largest finite absolute value. NaN if there was none.
    bad_steps: bytes  # uint32: how many of the row's steps held NaN or Inf.


class Excerpt(msgspec.Struct, tag="excerpt"):
    """`tfdbg pack` wrote this run, from the events that the findings of a longer one rest on."""

    diagnosis: bytes  # Of the whole run, as JSON. Its refs name the events that were kept.
    executions: int  # How many were kept.
    traces: int
    summary: str  # What was left out.
    # For the first worker of a job: the job's diagnosis, whose refs begin with a worker's number and a colon.
    job_diagnosis: bytes = b""
    workers: int = 0


class Paused(msgspec.Struct, tag="paused"):
    """The receiver holds the program here, until any other record follows."""


class End(msgspec.Struct, tag="end"):
    """Recording was stopped in good order. More may follow if it was turned on again."""

    time: float


Annotation = (
    Header
    | GraphLinks
    | VariableNames
    | EventDetails
    | Gap
    | Raised
    | Skipping
    | Resumed
    | Magnitudes
    | Training
    | Unwatched
    | LayerOfOp
    | StepInputs
    | GuardRecord
    | ProgressRecord
    | Remark
    | Libraries
    | CellNumber
    | Excerpt
    | Paused
    | End
)


class _Versioned(msgspec.Struct):
    version: int


class _Tagged(msgspec.Struct):
    type: str


_KNOWN_KINDS = frozenset(kind.__struct_config__.tag for kind in get_args(Annotation))
_DECODER = msgspec.msgpack.Decoder(Annotation)


def encode(annotation: Annotation) -> bytes:
    return msgspec.msgpack.encode(annotation)


def decode(payload: bytes) -> Annotation | None:
    try:
        annotation: Annotation = _DECODER.decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return annotation


def is_of_a_later_kind(payload: bytes) -> bool:
    """Later releases add kinds of records, which an earlier one can do without."""
    try:
        return msgspec.msgpack.decode(payload, type=_Tagged).type not in _KNOWN_KINDS
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return False


def version_in(first_payload: bytes) -> int | None:
    try:
        return msgspec.msgpack.decode(first_payload, type=_Versioned).version
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
