"""What a comparison says. These fields are public: `tfdbg compare --json` prints them.

`comparer.compare_runs(navigator_a, navigator_b)` makes one, from the navigators of two analysed runs.
"""

from __future__ import annotations

from typing import Literal

import msgspec

from ..diagnosis.results import Displayable, Phase

DifferenceKind = Literal[
    "input",  # The data differs, so no op is to blame.
    "weights",  # The first weights differ, so no op is to blame.
    "random",  # Random numbers differ, as with dropout under another seed.
    "learning_rate",
    "overflow",  # One run has Inf where its dtype is the narrower.
    "underflow",  # One run has 0 where its dtype is the narrower.
    "non_finite",  # One run has NaN or Inf for another reason.
    "value",
]


class Side(msgspec.Struct, frozen=True, kw_only=True):
    """A tensor as one of the two runs has it."""

    op_type: str | None
    op_name: str | None  # With the next two, as in a `Signal` or a `Watched`. Eager ops have no name and no graph.
    graph_id: str = ""
    slot: int = 0
    file: str | None = None
    line: int | None = None
    cell: int | None = None
    code: str | None = None  # The text of that line.
    layer: str | None = None
    variable: str | None = None  # If it is a variable's value, its gradient or its update.
    dtype: str | None = None
    magnitude: float | None = None  # The largest finite one, without the loss scale.
    min: float | None = None  # This and the next are known only in steps whose events were kept.
    max: float | None = None
    finite: bool = True
    ref: str = ""  # Its event in that step, if that was kept.


class Difference(msgspec.Struct, frozen=True, kw_only=True):
    """The first tensor at which the runs part.

    The fields from `phase` to `layer` are of the op to look at. In a large function, `a` and `b` may be the next tensor
    that was measured.
    """

    kind: DifferenceKind
    step: int | None  # The training step.
    last_step: int | None  # Later than `step` if those steps were merged: the runs part in one of them.
    phase: Phase | None
    op_type: str | None  # For `backward`, the forward op whose gradient differs.
    op_name: str | None
    file: str | None
    line: int | None
    cell: int | None
    code: str | None
    layer: str | None
    variable: str | None
    explanation: str  # With both values.
    a: Side
    b: Side


class LoneOps(msgspec.Struct, frozen=True, kw_only=True):
    """Ops of one type and one line, which the other run does not have."""

    op_type: str
    count: int
    file: str | None
    line: int | None
    cell: int | None = None
    purpose: Literal["cast", "loss_scaling"] | None = None  # Mixed precision adds many of these.


class SourceChange(msgspec.Struct, frozen=True, kw_only=True):
    file_a: str
    file_b: str
    diff: tuple[str, ...]  # The lines of a unified diff, without its header.


class Trend(msgspec.Struct, frozen=True, kw_only=True):
    """How the loss, or one layer's magnitude, went over the steps that both runs have."""

    subject: str  # As it would be named in a sentence.
    is_loss: bool
    a: tuple[float | None, float | None]  # At the beginning and at the end. None if it was not finite.
    b: tuple[float | None, float | None]
    step: int | None  # From which the two stay far apart. None if they go alike.


class Comparison(Displayable, frozen=True, kw_only=True):
    name_a: str
    name_b: str
    same: bool | None  # None if they cannot be compared.
    summary: str  # The answer in one sentence, or why there is none.
    first: Difference | None = None
    later: Difference | None = None  # After a difference of another kind, the first overflow, underflow or NaN.
    trends: tuple[Trend, ...] = ()  # The loss first, then the layers that went apart, the earliest first.
    only_in_a: tuple[LoneOps, ...] = ()
    only_in_b: tuple[LoneOps, ...] = ()
    sources: tuple[SourceChange, ...] = ()
    notes: tuple[str, ...] = ()  # How fine the comparison was.
