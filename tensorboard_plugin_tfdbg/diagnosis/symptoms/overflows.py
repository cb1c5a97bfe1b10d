"""Overflows that end in no NaN, and yet wipe out what a row or a whole tensor held."""

from __future__ import annotations

import itertools

from ...dialects.dialect import Dialect
from ...dialects.kinds import Role
from ...formats.tensors import LARGEST
from ..results import Finding, PathStep, Symptom

_OVERFLOWS = ("divergence", "overflow", "half_precision_overflow", "exp_overflow")


def silent_overflow(finding: Finding, dialect: Dialect) -> Symptom | None:
    """To turn single elements of Inf into their limit is often right, as in 1 / (1 + exp(-x))."""
    last = finding.path[-1] if finding.path else None
    if finding.harmful or finding.cause not in _OVERFLOWS or last is None or "absorbed" not in last.roles:
        return None
    after, before = last.health, next((hop.health for hop in finding.path[-2::-1] if hop.health), None)
    if after is None or before is None or dialect.op_kind(last.op_type or "").role is Role.SELECT:
        return None
    size = after.size or 0
    if after.min is not None and after.min == after.max and size > 1:
        effect = f"all {size:,} elements of its result are {after.min + 0:g}"
    elif _is_per_row(finding.path[:-1]) or 0 < (before.size or 0) < size:
        rows = sum(filter(None, (before.pos_inf, before.neg_inf)))
        effect = f"{f'{rows:,} of {before.size:,}' if rows else 'whole'} rows become constant"
    else:
        return None
    text = (
        f"{finding.explanation} That reaches {last.op_type}, where {effect}. No NaN shows, but what they held is lost."
    )
    is_narrow = LARGEST.get(before.dtype or "", 1e38) < 1e38
    advice = "{in_float32}, or make its inputs smaller." if is_narrow else "Make this op's inputs smaller."
    if finding.cause == "exp_overflow":
        advice = "Subtract the largest value of each row before the exponential, or use {softmax} or {logsumexp}."
    return Symptom(
        kind="silent_overflow",
        step=finding.step if finding.training_step is None else finding.training_step,
        file=finding.file,
        line=finding.line,
        explanation=text,
        suggestion=dialect.advice.fill(advice),
        layer=(finding.op_name or "").rpartition("/")[0].removeprefix(f"{finding.model}/") or None,
        model=finding.model,
        op_type=finding.op_type,
        code=finding.code,
        cell=finding.cell,
        ref=finding.ref,
    )


def _is_per_row(path: tuple[PathStep, ...]) -> bool:
    """Whether the Inf has gone into a statistic of many elements, such as a variance."""
    sizes = [hop.health.size for hop in path if hop.health and hop.health.size]
    return any(later < earlier for earlier, later in itertools.pairwise(sizes))
