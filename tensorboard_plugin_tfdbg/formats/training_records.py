"""The side file's record of how a training went: its loss and each of its layers, over all of its steps."""

from __future__ import annotations

from typing import Literal

import msgspec

from .input_records import Anomaly

Measure = Literal[
    "loss",  # The mean of a row's steps, without the loss scale.
    "loss_scale",  # The lowest in a row's steps.
    # The largest finite magnitude in a row's steps. The guard sees only the root mean square of a weight.
    "activation",
    "gradient",  # Of a weight, without the loss scale.
    "weight",
    "update",  # The norm of one step's change to a weight, over the weight's own. Only some steps are measured.
    "dead",  # The share of units that have been 0 for every input, from a row's first step to the last row.
    "saturated",  # The share of elements at the ends of their range.
]


class Signal(msgspec.Struct, frozen=True, array_like=True):
    """One measure of one tensor."""

    measure: Measure
    layer: str  # In the user's terms. The loss has none.
    name: str  # Of the weight, or else the op's type.
    dtype: str
    code_location: bytes = b""  # Of the op. For a weight, its gradient and its update: of the op that first reads it.
    graph_id: str = ""  # With the next two, the tensor that was measured. Eager ops have none.
    op_name: str = ""
    slot: int = 0
    is_hidden: bool = True  # A weight is used after it, on the way to the loss.
    is_on_every_path: bool = False  # From the first weight to the loss.
    units: int = 0  # How many were looked at, for the dead share.


class Spike(msgspec.Struct, frozen=True, kw_only=True):
    step: int
    loss: float  # At its highest.
    usual: float  # The median of the steps before.
    anomaly: Anomaly | None = None  # In the batch of that step, or of the one before.
    steps_before: int = 0  # How long before the spike that batch came.
    rates: tuple[float, float] | None = None  # The learning rate before and after, if it had just risen.


class Cut(msgspec.Struct, frozen=True, kw_only=True):
    """Where the gradient of some weights ends."""

    # The framework gave none at all, it is exactly 0, or it is too small for float16.
    reason: Literal["missing", "zero", "underflow"] = "missing"
    weights: tuple[str, ...]
    layer: str  # Of the op, or else of the first weight.
    op_type: str | None  # Of the forward op. None if the loss does not depend on the weights, as far as was seen.
    code_location: bytes = b""  # Of that op, or else of the last one that depends on them.
    begins_model: bool = False  # The first weight that the step reads is among them.
    incoming: float = 0.0  # The largest magnitude of the gradient that reaches the op,
    outgoing: float = 0.0  # and of the one that leaves it.


class Training(msgspec.Struct, frozen=True, kw_only=True, tag="training"):
    """One loss, and the weights that are trained on it. It is written again as it grows, and the last one counts."""

    time: float
    number: int  # Tells it from the run's other trainings.
    model: str | None = None
    guarded: bool = False  # Only results and variables were seen.
    is_over: bool = False  # No more steps are expected, so what has not mended by now counts.
    first_loss: float | None = None  # The rows have it only as a part of their first mean.
    signals: list[Signal]  # In the order in which the model computes them.
    # For each row, the training steps that it covers, and how many of those were this training's.
    first_steps: list[int]
    last_steps: list[int]
    counts: list[int]
    # Both are zlib streams of rows by signals.
    values: bytes  # float32. NaN where nothing finite was measured.
    bad_steps: bytes  # uint32: how many of the row's steps held NaN or Inf.
    spikes: tuple[Spike, ...] = ()  # The first few.
    cuts: tuple[Cut, ...] = ()


class Unwatched(msgspec.Struct, frozen=True, tag="unwatched"):
    """Some training steps are in no `Training`, so most symptoms could have gone unseen."""


class LayerOfOp(msgspec.Struct, frozen=True, tag="layer_of_op"):
    """Of the eager op that made NaN or Inf at that time. An op in a graph has its layer in its name."""

    time: float
    layer: str
