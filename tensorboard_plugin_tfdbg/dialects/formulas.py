"""What an op computes, as far as the reason for its NaN or Inf depends on that."""

from __future__ import annotations

import enum
from typing import NamedTuple


class Family(enum.Enum):
    """Functions that fail for the same reasons, and have the same fixes."""

    OTHER = enum.auto()
    MULTIPLY = enum.auto()  # Also of matrices.
    PRODUCT = enum.auto()  # Of many elements.
    DIVIDE = enum.auto()
    RECIPROCAL = enum.auto()
    SQRT = enum.auto()
    RSQRT = enum.auto()
    POWER = enum.auto()
    LOG = enum.auto()
    EXP = enum.auto()
    SOFTMAX = enum.auto()
    SIGMOID = enum.auto()
    TRIGONOMETRIC = enum.auto()
    INVERSE_TRIGONOMETRIC = enum.auto()  # Also the hyperbolic ones.
    MEAN = enum.auto()
    DEVIATION = enum.auto()  # A variance, or its root.
    MEAN_OVER_LABELS = enum.auto()  # A loss that leaves out the rows with a label to ignore.
    BATCH_NORM = enum.auto()  # In one op, whose last input is the running variance.
    NORM = enum.auto()
    CHOLESKY = enum.auto()
    FACTORIZATION = enum.auto()  # Any other, and what solves or inverts by one.
    LABEL_LOSS = enum.auto()  # A cross-entropy that takes the number of the right class.
    LOOKUP = enum.auto()  # Of a table's entries, by their indices.
    DENSITY = enum.auto()  # The log of a distribution's, which is -Inf outside its support.
    CTC = enum.auto()
    UPDATE_RULE = enum.auto()  # A whole optimizer in one op.


class Formula(NamedTuple):
    family: Family = Family.OTHER
    operand: int = 0  # The input at whose zeros the gradient has its pole.
    domain: str = ""  # If it is an interval, such as "[-1, 1]".
    pole: int = 0  # Where a LOG gives -Inf.

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.domain[1:-1].split(",")
        return float(low), float(high)

    def takes(self, value: float) -> bool:
        """Whether it lies in the domain."""
        (low, high), is_closed = self.bounds, (self.domain[0] == "[", self.domain[-1] == "]")
        return low < value < high or (value == low and is_closed[0]) or (value == high and is_closed[1])
