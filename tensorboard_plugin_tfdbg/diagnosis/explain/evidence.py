"""The facts about one origin that a cause is worked out from, and the phrases that quote them."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...dialects.advice import Advice
from ...dialects.dialect import Dialect
from ...dialects.formulas import Family, Formula
from ...dialects.kinds import SOFTMAXES, OpKind, Role
from ...formats.health import INF, NAN, NAN_OR_INF, NEG_INF, POS_INF, Health, magnitude_of
from ...formats.tensors import LARGEST
from ..propagation.ledger import OriginKind
from ..results import Growth

_EXP_LIMITS = {"float16": "11.1", "bfloat16": "88.7", "float32": "88.7", "float64": "709.8"}
_MODERATE = 1e30


def kinds_in(flags: int) -> str:
    """Such as "NaN and -Inf"."""
    infinities = {NEG_INF: ["-Inf"], POS_INF: ["+Inf"], INF: ["±Inf"]}.get(flags & INF, [])
    return " and ".join(["NaN"] * bool(flags & NAN) + infinities) or "NaN or Inf"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    dialect: Dialect
    origin: OriginKind
    op: str  # For a gradient, the forward op. Its inputs and output follow.
    fused_with: tuple[str, ...] = ()  # They ran as one op with it, so the output may be theirs.
    inputs: list[Health | None]
    output: Health | None
    flags: int  # Of the first bad value.
    dtype: str | None
    backward: bool = False
    forward_flags: int = 0  # For a gradient, those of the forward op's own result.
    discarded_by: Role | None = None  # The op that kept that result out of the loss.
    squashed_by: Family | None = None  # A softmax or sigmoid shortly before.
    part_of: Family | None = None  # A softmax or a loss that the framework spells out in several ops.
    is_of_density: bool = False  # The Inf that it took is a log-density's, and no mask.
    in_optimizer: bool = False
    opaque: bool = False  # `op` is a function, or a fused op, whose inside is not recorded.
    skipped_steps: int = 0
    absorbed: bool = False
    entry: str = ""  # Where a value from outside came in.
    variable: str | None = None
    constant_place: str = ""
    growth: Growth | None = None  # If the overflow was the end of several steps' growth.
    scale_rise: tuple[float, float] | None = None  # If it was that of the loss scale, from what and to what.
    loop_growth: str | None = None  # If it was the end of several iterations', a sentence that says so.

    @property
    def advice(self) -> Advice:
        return self.dialect.advice

    @property
    def kind(self) -> OpKind:
        return self.dialect.op_kind(self.op)

    @property
    def formula(self) -> Formula:
        return self.kind.formula

    @property
    def family(self) -> Family:
        picks_label = self.part_of is Family.LABEL_LOSS and self.formula.family is Family.LOOKUP
        return Family.LABEL_LOSS if picks_label else self.formula.family

    @property
    def is_softmax(self) -> bool:
        return self.kind.role in SOFTMAXES or self.part_of is Family.SOFTMAX

    @property
    def is_fused(self) -> bool:
        return self.dialect.naming.is_fused(self.op)

    @property
    def subject(self) -> str:
        if self.variable and self.origin != OriginKind.COMPUTED:
            return f"The variable {self.variable}"
        if self.origin == OriginKind.CONSTANT:
            return "A constant"
        if self.fused_with:
            return f"{self.op}, fused with {' and '.join(self.fused_with)},"
        return f"The gradient of {self.op}" if self.only_in_gradient else self.op

    @property
    def only_in_gradient(self) -> bool:
        """The op's own result was finite, or was never computed."""
        return self.backward and not self.forward_flags

    @property
    def _shown_flags(self) -> int:
        return self.forward_flags if self.backward and self.forward_flags else self.flags

    @property
    def made(self) -> str:
        return kinds_in(self._shown_flags)

    @property
    def nan(self) -> bool:
        return bool(self._shown_flags & NAN) or (not self.inf and self.origin == OriginKind.CONVERTED)

    @property
    def inf(self) -> bool:
        return bool(self._shown_flags & INF)

    @property
    def only_neg_inf(self) -> bool:
        return self._shown_flags & (NAN | INF) == NEG_INF

    @property
    def probably(self) -> str:
        """Nothing confirms a cause in a mode that does not tell NaN from Inf, nor inside a fused op."""
        return "probably " if self.flags & NAN_OR_INF or (self.fused_with and not self.inputs) else ""

    @property
    def half(self) -> bool:
        return self.dtype == "float16"

    @property
    def steep(self) -> bool:
        """Whether the op's gradient has a pole that its input may have met."""
        has_pole = (self.kind.is_risky and self.kind.role is not Role.EXP) or self.family is Family.NORM
        may_be_zero = self.count(self.formula.operand, "zero") != 0
        return self.family is Family.INVERSE_TRIGONOMETRIC or (has_pole and may_be_zero)

    @property
    def steep_at_zero(self) -> bool:
        """Whether only its slope is infinite there. A log that was never computed would have failed too."""
        is_pole = self.output is None and self.family in (Family.LOG, Family.DIVIDE, Family.RECIPROCAL)
        return self.only_in_gradient and self.steep and not is_pole

    @property
    def exp_limit(self) -> str:
        limit = _EXP_LIMITS.get(self.dtype or "")
        return f"above {limit}, past which the result does not fit in {self.dtype}" if limit else "too large"

    @property
    def growth_sentence(self) -> str:
        growth = self.growth
        assert growth is not None
        since = "" if growth.training_step is None else f" in step {growth.training_step:,}"
        sizes = f"from {growth.magnitude_before:.3g} to {growth.magnitude_after:.3g}"
        return f"It began{since} with {growth.tensor}, which grew {sizes}."

    @property
    def scale_sentence(self) -> str:
        assert self.scale_rise is not None
        return "The loss scale had risen from {:g} to {:g}.".format(*self.scale_rise)

    @property
    def in_loop(self) -> str:
        return f" {self.loop_growth}" if self.loop_growth else ""

    @property
    def has_moderate_input(self) -> bool:
        """As far as is known, its first input is too small to overflow."""
        return magnitude_of(self.inputs[0] if self.inputs else None) < _MODERATE

    @property
    def has_huge_input(self) -> bool:
        """One whose square does not fit."""
        return any(magnitude_of(health) >= LARGEST.get(self.dtype or "", math.inf) ** 0.5 for health in self.inputs)

    @property
    def id_count(self) -> int | None:
        """How many classes or entries there are to choose from."""
        shape = self.inputs[0].shape if self.inputs and self.inputs[0] else None
        return shape[-1 if self.family is Family.LABEL_LOSS else 0] if shape else None

    @property
    def ids_outside(self) -> str:
        noun, owner = ("a label", "classes") if self.family is Family.LABEL_LOSS else ("an index", "table")
        return f"{noun} lay outside {f'0 to {self.id_count - 1:,}' if self.id_count else f'the {owner}'}"

    @property
    def results(self) -> str:
        bad = None if self.only_in_gradient else self._output_count("bad")
        size = self.output.size if self.output else None
        return "a result" if not bad or not size else "its result" if size == 1 else f"{bad:,} of its {size:,} results"

    def count(self, position: int, field: str) -> int | None:
        health = self.inputs[position] if -len(self.inputs) <= position < len(self.inputs) else None
        count: int | None = getattr(health, field, None)
        return count

    def share(
        self, position: int, field: str | None, predicate: str, shown_by: str | None = None, noun: str = "input"
    ) -> str:
        """Such as "3 of its 1,000 inputs were 0".

        `shown_by` names the count of an elementwise op's result that gives the same number, for inputs
        that are not recorded and modes that count no zeros.
        """
        count, size = (self._output_count(shown_by), self.output.size) if shown_by and self.output else (None, None)
        if not count and field:
            count, size = self.count(position, field), self.count(position, "size")
        singular = predicate.replace("were", "was", 1)
        if not count or not size:
            return f"one or more of its {noun}s {predicate}"
        if size == 1:
            return f"its {noun} {singular}"
        return f"{count:,} of its {size:,} {noun}s {singular if count == 1 else predicate}"

    def because(
        self, position: int, field: str | None, predicate: str, shown_by: str | None = None, noun: str = "input"
    ) -> str:
        reason = self.share(position, field, predicate, shown_by, noun)
        return f"{self.subject} made {self.made}, {self.probably}because {reason}."

    def _output_count(self, field: str) -> int | None:
        if self.output is None or self.output.nan is None:
            return None
        counts = {"nan": self.output.nan, "neg_inf": self.output.neg_inf or 0, "pos_inf": self.output.pos_inf or 0}
        return sum(counts.values()) if field == "bad" else counts[field]
