"""How the loss and each layer's magnitudes went in two runs, whether or not their values agree."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..dialects.kinds import Role
from ..formats.training_records import Measure
from ..store.index.columns import Array
from ..store.index.trainings import TrainingTable
from .results import Trend
from .sides import subject_of
from .spans import Stretch
from .values import Pairs

_PARTS = 16  # Of the steps that both runs have. Each is summed up by its median, since batches vary.
_LAYERS_APART, _LOSSES_APART = 10.0, 1.5  # As factors.
_LOSS_GAP = 0.2  # As a share of the largest loss, since two losses near 0 may differ by any factor.
_LAYERS_LISTED = 3
_SUBJECTS: dict[Measure, str] = {
    "activation": "the largest value",
    "gradient": "the largest gradient",
    "weight": "the largest weight",
}


class Curve(NamedTuple):
    first_steps: Array
    last_steps: Array
    values: Array  # NaN where there was no finite one.


class Curves(NamedTuple):
    subject: str
    is_loss: bool
    a: Curve
    b: Curve


def trends_of(all_curves: Sequence[Curves]) -> tuple[Trend, ...]:
    trends = list(filter(None, map(_trend, all_curves)))
    apart = sorted((one for one in trends if not one.is_loss and one.step is not None), key=lambda one: one.step or 0)
    return (*(one for one in trends if one.is_loss), *apart[:_LAYERS_LISTED])


def training_curves(a: Sequence[TrainingTable], b: Sequence[TrainingTable]) -> Iterator[Curves]:
    for x, y in zip(a, b, strict=False):
        for column_x, column_y in paired_signals(x, y, "loss"):
            subject = f"the loss of {y.record.model}" if len(b) > 1 and y.record.model else "the loss"
            yield Curves(subject, True, _curve(x, [column_x]), _curve(y, [column_y]))
        by_subject: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for pair in paired_signals(x, y, *_SUBJECTS):
            if (signal := y.record.signals[pair[1]]).measure in _SUBJECTS:
                by_subject[f"{_SUBJECTS[signal.measure]} in {signal.layer or signal.name}"].append(pair)
        for subject, pairs in by_subject.items():
            yield Curves(subject, False, _curve(x, [pair[0] for pair in pairs]), _curve(y, [pair[1] for pair in pairs]))


def history_curves(pairs: Pairs, stretches: Sequence[Stretch]) -> Iterator[Curves]:
    """For runs that do not state their loss: each layer's product, and the last sum before the gradient."""
    alike = (
        pair for pair, is_alike in zip(pairs.all, pairs.is_pooled_alike & pairs.were_sized, strict=True) if is_alike
    )
    gradient = next((one.number for one in pairs.matching.b.tensors if one.uses_gradient), 0)
    forward = [(x, y) for x, y in alike if y.number < gradient and y.uses_variables and x.type == y.type]
    totals = [pair for pair in forward if pair[1].kind.role is Role.TOTAL]
    firsts, lasts = np.array([stretch.steps for stretch in stretches]).T
    for pair in (*totals[-1:], *(pair for pair in forward if pair[1].kind.is_linear_map)):
        a = Curve(firsts, lasts, np.array([one.a.peaks[pair[0].number] for one in stretches]))
        b = Curve(firsts, lasts, np.array([one.b.peaks[pair[1].number] for one in stretches]))
        is_loss = not pair[1].kind.is_linear_map
        yield Curves(subject_of(pairs.matching.b, pair[1]), is_loss, a, b)


def paired_signals(a: TrainingTable, b: TrainingTable, *measures: Measure) -> Iterator[tuple[int, int]]:
    """In their order if there are as many, so that layers may be renamed. Otherwise by their names."""
    if a.record.guarded != b.record.guarded:  # The guard measures weights in another way.
        yield from zip(a.columns("loss"), b.columns("loss"), strict=False)
        return
    for measure in measures:
        of_a, of_b = a.columns(measure), b.columns(measure)
        if len(of_a) == len(of_b):
            yield from zip(of_a, of_b, strict=True)
            continue
        by_name = defaultdict(list)
        for column in of_a:
            by_name[a.record.signals[column].layer, a.record.signals[column].name].append(column)
        for column in of_b:
            if namesakes := by_name[b.record.signals[column].layer, b.record.signals[column].name]:
                yield namesakes.pop(0), column


def _curve(table: TrainingTable, columns: list[int]) -> Curve:
    return Curve(table.first_steps, table.last_steps, np.fmax.reduce(table.values[:, columns], axis=1).astype(float))


def _trend(curves: Curves) -> Trend | None:
    begin = int(max(curves.a.first_steps[0], curves.b.first_steps[0]))
    end = int(min(curves.a.last_steps[-1], curves.b.last_steps[-1])) + 1
    if end <= begin:
        return None
    edges = np.unique(np.linspace(begin, end, _PARTS + 1).astype(np.int64))
    a, b = (_medians(curve, edges) for curve in (curves.a, curves.b))
    low, high = np.minimum(abs(a), abs(b)), np.maximum(abs(a), abs(b))
    if curves.is_loss:
        is_apart = (high > _LOSSES_APART * low) | (a * b < 0)
        is_apart &= abs(a - b) > _LOSS_GAP * np.fmax.reduce(low)
    else:
        is_apart = high > _LAYERS_APART * low
    is_apart |= np.isnan(a) != np.isnan(b)
    together = np.flatnonzero(~is_apart)
    since = int(together[-1]) + 1 if len(together) else 0
    is_lasting = len(a) - since >= min(2, len(a)) or np.isnan(a[-1]) != np.isnan(b[-1])
    step = int(edges[since]) if is_lasting else None
    return Trend(subject=curves.subject, is_loss=curves.is_loss, a=_ends(a), b=_ends(b), step=step)


def _medians(curve: Curve, edges: Array) -> Array:
    begins, ends = curve.last_steps.searchsorted(edges[:-1]), curve.first_steps.searchsorted(edges[1:])
    parts = (curve.values[begin : max(end, begin + 1)] for begin, end in zip(begins, ends, strict=True))
    finite = (sorted(filter(math.isfinite, part.tolist())) for part in parts)
    return np.array([part[len(part) // 2] if part else math.nan for part in finite])


def _ends(values: Array) -> tuple[float | None, float | None]:
    first, last = (float(f"{value:.4g}") if math.isfinite(value) else None for value in (values[0], values[-1]))
    return first, last
