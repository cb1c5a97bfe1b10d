"""The words of a comparison, which the terminal and the notebook share."""

from __future__ import annotations

from collections.abc import Sequence

from ..comparison.results import Comparison, Difference, LoneOps, SourceChange, Trend
from ..diagnosis.phrases import base_name, capitalized, counted, joined, spell_place

_PLACES_SHOWN, _TYPES_SHOWN, _DIFF_LINES_SHOWN = 6, 6, 24
_ANSWERS = {True: ("same", "green"), False: ("different", "red"), None: ("cannot be compared", "yellow")}


def answer(comparison: Comparison) -> tuple[str, str]:
    """With its colour."""
    return _ANSWERS[comparison.same]


def differences(comparison: Comparison) -> list[tuple[str, Difference | None]]:
    """Each with its heading."""
    later = comparison.later
    if later is None:
        return [(comparison.summary, comparison.first)]
    steps = f"step {later.step:,}" if later.step == later.last_step else f"steps {later.step:,} to {later.last_step:,}"
    return [(comparison.summary, comparison.first), (f"Also, in {steps}:", later)]


def place(difference: Difference) -> str:
    return spell_place(difference.file, difference.line, difference.cell) if difference.file else "(line not recorded)"


def details(comparison: Comparison) -> dict[str, list[str]]:
    """Lines by their label."""
    lines = {
        "Trends": list(map(_trend, comparison.trends)),
        "Only A": _lone_ops(comparison.only_in_a),
        "Only B": _lone_ops(comparison.only_in_b),
    }
    return {label: own for label, own in lines.items() if own}


def diff_lines(changes: Sequence[SourceChange]) -> list[str]:
    lines = [line for one in changes for line in (f"--- A: {one.file_a}", f"+++ B: {one.file_b}", *one.diff)]
    more = len(lines) - _DIFF_LINES_SHOWN
    return lines if more <= 1 else [*lines[:_DIFF_LINES_SHOWN], f"and {more:,} more lines"]


def _trend(trend: Trend) -> str:
    verdict = "They go alike." if trend.step is None else f"They are far apart from step {trend.step:,}."
    return f"{capitalized(trend.subject)} {_course(trend.a)} in A, and {_course(trend.b)} in B. {verdict}"


def _course(ends: tuple[float | None, float | None]) -> str:
    first, last = ("NaN or Inf" if end is None else f"{end:.3g}" for end in ends)
    return f"stays {first}" if first == last else f"goes from {first} to {last}"


def _lone_ops(all_ops: Sequence[LoneOps]) -> list[str]:
    """Casts and loss scaling are only counted, as they are many and say little."""
    by_place: dict[str, list[str]] = {}
    casts, scaling = (sum(ops.count for ops in all_ops if ops.purpose == one) for one in ("cast", "loss_scaling"))
    routine = [counted(casts, "cast")] * bool(casts) + [f"{counted(scaling, 'op')} for loss scaling"] * bool(scaling)
    for ops in (ops for ops in all_ops if ops.purpose is None):
        where = spell_place(base_name(ops.file), ops.line, ops.cell) if ops.file else "an unknown line"
        by_place.setdefault(where, []).append(ops.op_type + f" ({ops.count:,})" * (ops.count > 1))
    lines = [f"{joined(_cut(types, _TYPES_SHOWN, 'other types'))} at {where}" for where, types in by_place.items()]
    return _cut(lines, _PLACES_SHOWN, "more lines") + [joined(routine)] * bool(routine)


def _cut(items: list[str], shown: int, rest: str) -> list[str]:
    return items if len(items) <= shown + 1 else [*items[:shown], f"{len(items) - shown:,} {rest}"]
