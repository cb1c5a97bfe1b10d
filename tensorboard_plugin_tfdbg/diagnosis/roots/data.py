"""The root `data`: a row, a feature or a batch is NaN, empty, out of range, or far from the scale of the rest."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...dialects.formulas import Family
from ...formats.input_records import Anomaly, BatchRow, InputRange
from ..phrases import joined, spell_number, spell_rows
from ..propagation.ledger import OriginKind
from .anomalies import UNNAMED, anomalies_of
from .edits import guarded_op
from .hypotheses import Experiment, Fault, Hypothesis, Support
from .learning_rate import raise_of_rate
from .operands import Operand, bad_operand, is_from_data_alone, out_of_domain
from .remedies import FillIn, ReplaceRows, Standardise
from .state import is_in_state

_RARE = 0.25  # Of the rows. What more of them hold, the program must be able to take.
_ROUNDING = 1e-3
_STEPS_BEFORE_ONSET = 3
_EARLY = 20  # Steps. A scale that did no harm for longer did not set the growth off.
_TOO_LARGE_FOR_HALF = 1e4
_OF_AN_EMPTY_TOTAL = ("fully_masked_softmax", "zero_over_zero", "division_by_zero")


def data_hypotheses(fault: Fault) -> Iterator[Hypothesis]:
    anomalies, cause = anomalies_of(fault), fault.finding.cause
    if is_in_state(fault):
        return
    if empty := next((one for one in anomalies if one.kind == "empty"), None):
        yield _empty(fault, empty)
    elif fault.placed.phase == "input":
        yield _not_finite(fault, [one for one in anomalies if one.kind == "non_finite"])
    elif cause in ("label_out_of_range", "index_out_of_range"):
        yield _ids_out_of_range(fault)
    elif cause == "ctc_no_alignment":
        yield _no_alignment(fault)
    elif cause == "empty_mean" and fault.evidence.family is Family.MEAN_OVER_LABELS:
        step, fix = fault.finding.step or 0, fault.finding.suggestion or ""
        explanation = f"In {fault.when(step)}, every label is one that the loss ignores."
        yield _hypothesis(fault, explanation, fix, experiment=_without(fault, {step: None}))
    else:
        yield from _blank_rows(fault)
        yield from _outside_support(fault)
        yield from _out_of_domain(fault)
        may_saturate = cause == "exp_overflow" or (cause == "log_of_zero" and fault.evidence.squashed_by is not None)
        outliers = _outliers(fault, [one for one in anomalies if one.kind == "outlier"])
        if not (fault.is_about_size or may_saturate):  # Only a trial can show that one has to do with such a fault.
            yield from (dataclasses.replace(one, support=Support.POSSIBLE) for one in outliers)
        else:
            yield from outliers
            yield from _scales(fault, [one for one in anomalies if one.kind in ("scale", "feature_scale")])


def _hypothesis(fault: Fault, explanation: str, fix: str, **more: Any) -> Hypothesis:
    """Its line is the one that hands the data over."""
    ref = fault.placed.ref if fault.finding.phase == "input" else fault.placed.caller
    frame = fault.placed.frame if ref == fault.placed.ref else fault.navigator.stack(ref).user_frame
    more.setdefault("step", fault.finding.step)
    return Hypothesis(kind="data", explanation=explanation, fix=fix, ref=ref, frame=frame, **more)


def _without(fault: Fault, by_step: dict[int, tuple[int, ...] | None], key: str = "data/rows") -> Experiment:
    (step, rows), *others = by_step.items()
    what = spell_rows(rows) if rows else f"the batch of {fault.when(step)}"
    return Experiment(key, "without those rows" if others else f"without {what}", ReplaceRows(by_step))


def _place(fault: Fault, anomaly: Anomaly) -> str:
    """Such as "In step 4, feature 2 of row 6 of x"."""
    is_all = anomaly.row_count == anomaly.batch_size > 1
    rows = "every row" if is_all else spell_rows(anomaly.rows, anomaly.row_count) if anomaly.rows else ""
    parts = ("" if anomaly.feature is None else f"feature {anomaly.feature}", rows, anomaly.input)
    return f"In {fault.when(anomaly.step)}, {' of '.join(filter(None, parts))}"


def _holds(anomaly: Anomaly) -> str:
    return "hold" if anomaly.feature is None and 1 < anomaly.row_count < anomaly.batch_size else "holds"


def _empty(fault: Fault, anomaly: Anomaly) -> Hypothesis:
    return _hypothesis(
        fault,
        f"The batch of {fault.when(anomaly.step)} has no rows.",
        "Never give an empty batch: count the batches as math.ceil(rows / batch_size), and skip one that a filter "
        "has emptied.",
        experiment=_without(fault, {anomaly.step: None}),
    )


def _not_finite(fault: Fault, anomalies: Sequence[Anomaly]) -> Hypothesis:
    finding, is_computed = fault.finding, fault.placed.origin.kind != OriginKind.OUTSIDE
    fix, edit = finding.suggestion or "", guarded_op(fault) if is_computed else None
    anomaly = min(anomalies, key=lambda one: (not one.is_new, not math.isnan(one.value)), default=None)
    if anomaly is None:
        return _hypothesis(fault, finding.explanation, fix, edit=edit)
    explanation = f"{_place(fault, anomaly)} {_holds(anomaly)} {spell_number(anomaly.value)}."
    experiment = _without(fault, {anomaly.step: anomaly.rows})
    if anomaly.row_count in (0, anomaly.batch_size) or anomaly.row_count > len(anomaly.rows):
        experiment = Experiment("data/filled", f"with those values of {anomaly.input} filled in", FillIn(anomaly.input))
        if not is_computed and anomaly.batch_size > 1:
            fix = (
                f"Mend {anomaly.input} where it is prepared, with np.nan_to_num(..., posinf=0, neginf=0) if need be. "
                "A division by a deviation or a range of 0 is the usual reason."
            )
    explanation += f" {fault.evidence.op} made that in {fault.evidence.advice.pipeline}." * is_computed
    return _hypothesis(fault, explanation, fix, edit=edit, experiment=experiment, row=anomaly.shown)


def _rows_where(given: InputRange, is_bad: Callable[[float, float], bool]) -> tuple[int, ...]:
    return tuple(row for row, extremes in enumerate(zip(given.lows, given.highs, strict=True)) if is_bad(*extremes))


def _blank_rows(fault: Fault) -> Iterator[Hypothesis]:
    """A few rows, or one whole batch, hold a single value, and the op divides by their total or their spread."""
    if fault.inputs is None or fault.finding.cause not in _OF_AN_EMPTY_TOTAL or fault.evidence.only_in_gradient:
        return
    step = fault.finding.step or 0
    for given in fault.inputs.ranges:
        rows, count = given.blank_rows, len(given.lows)
        # A target may rightly mark nothing, as in an image with nothing to segment.
        is_mask = given.is_whole and {*given.lows, *given.highs} <= {0, 1} and len(rows) < count
        if rows and not is_mask and (len(rows) <= _RARE * count or len(rows) == count):
            anomaly = Anomaly(
                kind="outlier", input=given.name, step=step, rows=rows, row_count=len(rows), batch_size=count
            )
            values = {given.lows[row] for row in rows}
            value = spell_number(min(values)) if len(values) == 1 else "one value"
            explanation = f"{_place(fault, anomaly)} {_holds(anomaly)} nothing but {value}."
            fix = f"Drop the blank rows. If they are right, guard the op instead. {fault.finding.suggestion}"
            experiment = _without(fault, {step: rows if len(rows) < count else None})
            yield _hypothesis(fault, explanation, fix, experiment=experiment)
            return


def _outside_support(fault: Fault) -> Iterator[Hypothesis]:
    """A distribution gives a few values no probability at all."""
    health, step = fault.evidence.inputs[0] if fault.evidence.inputs else None, fault.finding.step or 0
    if fault.evidence.is_of_density and health and health.size and 0 < health.bad_count <= _RARE * health.size:
        explanation = (
            f"In {fault.when(step)}, the distribution{fault.evidence.constant_place} gives {health.bad_count:,} of "
            f"{health.size:,} values a probability of 0."
        )
        yield _hypothesis(fault, explanation, fault.finding.suggestion or "", experiment=_without(fault, {step: None}))


def _ids_out_of_range(fault: Fault) -> Hypothesis:
    count, step = fault.evidence.id_count, fault.finding.step or 0
    noun, counted = ("label", "classes") if fault.finding.cause == "label_out_of_range" else ("index", "entries")
    fix = fault.finding.suggestion or ""
    whole = [one for one in (fault.inputs.ranges if fault.inputs and count else ()) if one.is_whole]
    for given in sorted(
        whole, key=lambda one: (one.name.startswith(("y", "label")) != (noun == "label"), math.prod(one.shape))
    ):
        assert count is not None
        if rows := _rows_where(given, lambda low, high: low < 0 or high >= count):
            low, high = min(given.lows), max(given.highs)
            value = spell_number(given.lows[rows[0]] if given.lows[rows[0]] < 0 else given.highs[rows[0]])
            if low == 1 and high == count:
                fix = f"The {noun}s seem to count from 1. Subtract 1 from them, so that they lie in 0 to {count - 1}."
            elif low < 0:
                fix = f"Drop the rows whose {noun} is negative, or give them a class of their own."
            else:
                fix = f"Drop or relabel the rows above {count - 1} or, if they are right, make room for more {counted}."
            owner = "model" if noun == "label" else "table"
            explanation = (
                f"In {fault.when(step)}, row {rows[0]} of {given.name} has the {noun} {value}, and the {owner} has "
                f"{count:,} {counted}." + f" {len(rows):,} rows are out of range." * (len(rows) > 1)
            )
            row = BatchRow(input=given.name, index=rows[0], values=(value,))
            return _hypothesis(fault, explanation, fix, experiment=_without(fault, {step: rows}), row=row)
    return _hypothesis(fault, f"In {fault.when(step)}, {fault.evidence.ids_outside}.", fix)


def _no_alignment(fault: Fault) -> Hypothesis:
    rows, step = fault.finding.element and fault.finding.element.rows, fault.finding.step or 0
    return _hypothesis(
        fault,
        f"In {fault.when(step)}, {f'the label of {spell_rows(rows)}' if rows else 'a label'} needs more frames than "
        "its input has: one for each symbol, and one more between equal neighbours.",
        fault.finding.suggestion or "",
        experiment=_without(fault, {step: rows or None}),
    )


def _out_of_domain(fault: Fault) -> Iterator[Hypothesis]:
    """Where the op takes the data, or what is computed from it alone, and cannot take a few of its rows."""
    operand, is_bad, evidence, step = bad_operand(fault), out_of_domain(fault), fault.evidence, fault.finding.step or 0
    if operand is None or is_bad is None or evidence.backward or not (operand.is_data or _is_far_out(fault, operand)):
        return
    fix = f"Drop or correct those rows. If such values are right, guard the op instead. {fault.finding.suggestion}"
    source = fault.navigator.health(operand.source)
    ranges = fault.inputs.ranges if fault.inputs else ()
    for given in ranges:
        is_same = source is not None and source.min in given.lows and source.max in given.highs  # Or a replica's part.
        rows = _rows_where(given, lambda low, high: is_bad(low, low) or is_bad(high, high)) if is_same else ()
        if 0 < len(rows) <= _RARE * len(given.lows):
            low, high = given.lows[rows[0]], given.highs[rows[0]]
            value = low if is_bad(low, low) else high
            anomaly = Anomaly(
                kind="outlier", input=given.name, step=step, rows=rows, row_count=len(rows), batch_size=len(given.lows)
            )
            explanation = (
                f"{_place(fault, anomaly)} {_holds(anomaly)} {spell_number(value)}, which {evidence.op} cannot take."
            )
            row = BatchRow(input=given.name, index=rows[0], values=(spell_number(value),))
            yield _hypothesis(fault, explanation, fix, experiment=_without(fault, {step: rows}), row=row)
            return
    health, rows = evidence.output, (fault.finding.element.rows if fault.finding.element else None) or ()
    bad = health.bad_count if health else 0
    if (
        health
        and health.size
        and 0 < bad <= _RARE * health.size
        and operand.source
        and not (ranges and operand.is_data)
    ):
        what = "of the data" if operand.is_data else "that are computed from the data alone"
        explanation = f"In {fault.when(step)}, {evidence.op} cannot take {bad:,} of {health.size:,} values {what}."
        explanation += f" Look at {spell_rows(rows)}." if rows else ""
        yield _hypothesis(fault, explanation, fix, experiment=_without(fault, {step: rows}) if rows else None)


def _is_far_out(fault: Fault, operand: Operand) -> bool:
    """Negative by more than rounding. A 0, such as a count of nothing, is a value that data may rightly give."""
    taken = operand.health
    if not (operand.source and fault.evidence.nan and taken and taken.min is not None and taken.max is not None):
        return False
    is_negative = taken.min < fault.evidence.formula.pole - _ROUNDING * abs(taken.max)
    return is_negative and not fault.evidence.formula.domain and is_from_data_alone(fault.navigator, operand.source.ref)


def _outliers(fault: Fault, outliers: Sequence[Anomaly]) -> Iterator[Hypothesis]:
    since = fault.onset - _STEPS_BEFORE_ONSET * (fault.finding.growth is not None)
    near = sorted((one for one in outliers if one.step >= since), key=lambda one: one.step)
    if not outliers or (not near and not fault.is_about_size):
        return
    first = near[0] if near else max(outliers, key=lambda one: one.step)
    first = max((one for one in outliers if one.step == first.step), key=lambda one: abs(one.value))
    by_step: dict[int, tuple[int, ...] | None] = {}
    for one in sorted(outliers, key=lambda one: one.step):
        if one.step >= min(since, first.step):
            by_step[one.step] = tuple(sorted({*(by_step.get(one.step) or ()), *one.rows})) or None
    is_batch = first.row_count == first.batch_size > 1
    yield _hypothesis(
        fault,
        f"{_place(fault, first)} {_holds(first)} {'values up to ' * (len(first.rows) > 1)}{spell_number(first.value)}, "
        f"and the other {'batches' if is_batch or not first.rows else 'rows'} are within ±{first.usual:.3g}.",
        "Scale that batch as the others are scaled."
        if is_batch
        else f"Drop the rows of {first.input} that hold such values, or put an ordinary value in their place.",
        support=Support.LIKELY if near and first.step <= fault.onset + _STEPS_BEFORE_ONSET else Support.POSSIBLE,
        step=first.step,
        experiment=_without(fault, by_step, "data/outliers"),
        row=first.shown,
    )


def _scales(fault: Fault, scales: Sequence[Anomaly]) -> Iterator[Hypothesis]:
    stands_out = any(one.kind == "feature_scale" for one in scales)
    if not scales or raise_of_rate(fault) or not (fault.is_about_size or stands_out):
        return
    is_plain_overflow = fault.finding.growth is None and fault.is_narrow
    if is_plain_overflow and not stands_out and max(one.value for one in scales) < _TOO_LARGE_FOR_HALF:
        return  # Pixels of up to 255 are ordinary values.
    facts = [
        f"Feature {one.feature} of {one.input} is about {one.value:.3g}, and the others are within ±{one.usual:.3g}."
        for one in scales
        if one.kind == "feature_scale"
    ]
    if peaks := {one.input: f"{one.input} reaches {one.value:.3g}" for one in scales if one.kind == "scale"}:
        facts.append(f"The data is not scaled: {joined(list(peaks.values()))}.")
    names = tuple(dict.fromkeys(one.input for one in scales))
    is_likely = (fault.onset <= _EARLY or stands_out) and not fault.placed.loop_growth
    yield _hypothesis(
        fault,
        " ".join(facts),
        f"Standardise {joined(names)}: subtract each feature's mean, and divide by its standard deviation.",
        support=Support.LIKELY if is_likely else Support.POSSIBLE,
        step=min(one.step for one in scales),
        experiment=None
        if UNNAMED in names
        else Experiment("data/standardised", f"with {joined(names)} standardised", Standardise(names)),
    )
