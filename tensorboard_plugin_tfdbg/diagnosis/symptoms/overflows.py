"""Overflows that end in no NaN, and yet wipe out what a row or a whole tensor held."""

from __future__ import annotations

import itertools

from ...dialects.kinds import Role
from ...store.model.refs import ExecutionRef, parse_ref
from ...structure.navigator import Navigator
from ..results import Finding, PathStep, Symptom

OVERFLOWS = ("divergence", "overflow", "half_precision_overflow", "exp_overflow")


def silent_overflow(navigator: Navigator, finding: Finding) -> Symptom | None:
    """To turn single elements of Inf into their limit is often right, as in 1 / (1 + exp(-x))."""
    last, dialect = finding.path[-1] if finding.path else None, navigator.recording.dialect
    if finding.harmful or finding.cause not in OVERFLOWS or last is None or "absorbed" not in last.roles:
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
    layer = layer_of(navigator, finding)
    if finding.cause == "exp_overflow":
        advice = "Subtract the largest value of each row before the exponential, or use {softmax} or {logsumexp}."
    else:
        advice = advice_near_limit(before.dtype, in_layer=layer is not None)
    return Symptom(
        kind="silent_overflow",
        step=finding.step if finding.training_step is None else finding.training_step,
        file=finding.file,
        line=finding.line,
        explanation=text,
        suggestion=dialect.advice.fill(advice),
        layer=layer,
        model=finding.model,
        op_type=finding.op_type,
        code=finding.code,
        cell=finding.cell,
        ref=finding.ref,
    )


def advice_near_limit(dtype: str | None, *, in_layer: bool) -> str:
    """A template."""
    if dtype != "float16":
        return "Standardise the model's inputs, or scale down what this line is given."
    return ("{layer_in_float32}." if in_layer else "{op_in_float32}.") + " Or standardise the model's inputs."


def layer_of(navigator: Navigator, finding: Finding) -> str | None:
    recording, ref = navigator.recording, parse_ref(finding.ref)
    if isinstance(ref, ExecutionRef):
        layer = recording.annotations.layers_of_ops.get(navigator.time(ref), "")
    else:
        layer = (finding.op_name or "").rpartition("/")[0]
    return layer.removeprefix(f"{finding.model}/") or None


def _is_per_row(path: tuple[PathStep, ...]) -> bool:
    """Whether the Inf has gone into a statistic of many elements, such as a variance."""
    sizes = [hop.health.size for hop in path if hop.health and hop.health.size]
    return any(later < earlier for earlier, later in itertools.pairwise(sizes))
