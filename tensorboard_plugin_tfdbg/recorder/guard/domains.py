"""Which ops a trial keeps inside their domains, and within what bounds."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ...diagnosis.roots.remedies import KeepInDomain
from ...dialects.epsilons import epsilons_for
from ...dialects.formulas import Family, Formula
from ...dialects.kinds import OpKind
from ...writing.descriptions import Frame

JITTER = 1e-4
GIVE_ZERO = (Family.DIVIDE, Family.RECIPROCAL, Family.POWER, Family.MEAN, Family.NORM)
FACTORIZATIONS = (Family.CHOLESKY, Family.FACTORIZATION)
_LARGEST_EXPONENT = 10.0


def is_meant(change: KeepInDomain, op_type: str, kind: OpKind, frames: Iterable[Frame]) -> bool:
    is_like = kind.is_risky or op_type == change.ops[0].op_type
    return any(
        (op_type, file, line) in change.ops or (is_like and (file, function) == (change.ops[0].file, change.function))
        for path, line, function in frames
        for file in (path, os.path.abspath(path))
    )


def bounds_of(formula: Formula, dtype: str) -> tuple[float, float] | None:
    """For its operand."""
    epsilons, infinity = epsilons_for(dtype), float("inf")
    tiny, margin = float(epsilons.least), float(epsilons.margin)
    if formula.domain:
        low, high = formula.bounds
        return low + margin, high - margin
    return {
        Family.LOG: (formula.pole + (margin if formula.pole else tiny), infinity),
        Family.SQRT: (0, infinity),
        Family.RSQRT: (tiny, infinity),
        Family.EXP: (-infinity, _LARGEST_EXPONENT),
    }.get(formula.family)


def in_place_of_infinity(dtype: str) -> float:
    return 1e4 if dtype == "float16" else 1e9
