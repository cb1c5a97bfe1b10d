"""A run's symptoms: the signs of its trainings at their lines, and those that its harmless findings show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from ...formats.training_records import Training
from ...store.index.trainings import TrainingTable, latest_trainings, table_from
from ...store.model.recording import Recording
from ...store.model.refs import ExecutionRef, OpRef, TraceRef, parse_ref
from ...structure.navigator import Navigator
from ...structure.training_steps import TrainingSteps
from ..explain.causes import suggestion_for
from ..explain.names import location_fields
from ..explain.near_overflow import OverflowWarning
from ..results import Finding, Symptom, SymptomKind
from .course import Sign, rows_before_nan
from .overflows import OVERFLOWS, advice_near_limit, layer_of, silent_overflow
from .rules import signs_in

# Causes before their effects.
_BY_IMPORTANCE: tuple[SymptomKind, ...] = (
    *("silent_overflow", "loss_scale_collapse", "growth", "dead_units", "saturated_units"),
    *("gradient_underflow", "no_gradient", "vanishing_gradient", "spike"),
)
_AFTER_AN_OVERFLOW = ("dead_units", "saturated_units", "gradient_underflow", "no_gradient", "vanishing_gradient")
_SEEN_BY_THE_GUARD = ("loss_scale_collapse", "spike", "growth")
_OF_NO_HELP = (*OVERFLOWS, "loss_scale_never_settles", "unexplained")  # As causes, they say no more than the symptom.
_MOST_SYMPTOMS = 20


class _Found(NamedTuple):
    symptom: Symptom
    steps: range  # Of its training.


def look_for_symptoms(
    navigator: Navigator, findings: Sequence[Finding], warnings: Sequence[OverflowWarning]
) -> tuple[tuple[Symptom, ...], tuple[SymptomKind, ...], tuple[str, ...]]:
    """Those found, the kinds that were not looked for, and any note. A failure here must not cost the verdict."""
    try:
        found = _symptoms(navigator, findings, warnings)
        return found, _unchecked(navigator, found), ()
    except Exception as error:
        return (), get_args(SymptomKind), (f"The search for symptoms failed ({type(error).__name__}).",)


def _symptoms(
    navigator: Navigator, findings: Sequence[Finding], warnings: Sequence[OverflowWarning]
) -> tuple[Symptom, ...]:
    overflow = next(filter(None, (silent_overflow(navigator, finding) for finding in findings)), None)
    found = [_Found(overflow, range(0))] if overflow else []
    for later in _of_trainings(navigator, findings):
        if not any(_explains(earlier, later) for earlier in found):
            found.append(later)
    symptoms = [symptom for symptom, _ in found if not any(_comes_after(symptom, finding) for finding in findings)]
    symptoms.sort(key=lambda symptom: _BY_IMPORTANCE.index(symptom.kind))
    return tuple(_with_warnings(navigator, symptoms, warnings))[:_MOST_SYMPTOMS]


def _unchecked(navigator: Navigator, found: Sequence[Symptom]) -> tuple[SymptomKind, ...]:
    """Of a run that is known to have trained."""
    annotations = navigator.recording.annotations
    checked, is_whole = annotations.guard.checked, bool(annotations.trainings) and not annotations.has_unwatched_steps
    seen: tuple[str, ...]
    if is_whole and not all(one.guarded for one in annotations.trainings):
        return ()
    if checked is not None and checked.steps:
        seen = _SEEN_BY_THE_GUARD if is_whole else ()
    elif annotations.progress.reached:
        seen = ("silent_overflow",) if annotations.progress.trained else _BY_IMPORTANCE
    else:
        seen = () if checked is None and TrainingSteps(navigator).has_training else _BY_IMPORTANCE
    return tuple(kind for kind in get_args(SymptomKind) if kind not in (*seen, *(one.kind for one in found)))


def _of_trainings(navigator: Navigator, findings: Sequence[Finding]) -> Iterator[_Found]:
    recording = navigator.recording
    for latest in latest_trainings(recording.annotations.trainings):
        table = _first_with_nan(latest, recording.annotations.trainings)
        for sign in (sign for sign in signs_in(table, recording.dialect) if sign.explanation):
            symptom = _placed(navigator, sign, table.record.model)
            if sign.kind == "loss_scale_collapse":
                symptom = _with_origin(navigator, symptom, findings)
            yield _Found(symptom, range(table.first_steps[0], table.last_steps[-1] + 1))


def _first_with_nan(latest: TrainingTable, records: Sequence[Training]) -> TrainingTable:
    """A run may go on for long after its NaN. In later records, the steps before that are merged with those after."""

    def has_nan(table: TrainingTable) -> bool:
        return rows_before_nan(table) < len(table.counts)

    own = (table_from(record) for record in records if record.number == latest.record.number)
    return next(table for table in own if table and has_nan(table)) if has_nan(latest) else latest


def _comes_after(symptom: Symptom, finding: Finding) -> bool:
    """Endless skipped updates are harmful from the first, and so are the same trouble as the collapse."""
    if not finding.harmful or finding.training_step is None or symptom.kind == "loss_scale_collapse":
        return False
    return finding.model == symptom.model and (symptom.step or 0) > finding.training_step


def _explains(earlier: _Found, later: _Found) -> bool:
    """Replicas, the two losses of a GAN, and the phases of a fine-tuning see the same layers."""
    (one, steps), (other, other_steps) = earlier, later
    if one.kind == "silent_overflow":
        return other.kind in _AFTER_AN_OVERFLOW and one.model in (None, other.model)
    is_together = one.model == other.model or (steps.start < other_steps.stop and other_steps.start < steps.stop)
    layer, other_layer = ((symptom.layer or "").rpartition("/")[2] for symptom in (one, other))
    return is_together and (one.kind, layer, one.file, one.line) == (other.kind, other_layer, other.file, other.line)


def _placed(navigator: Navigator, sign: Sign, model: str | None) -> Symptom:
    recording = navigator.recording
    frame = recording.stacks.resolve(sign.code_location).user_frame
    return Symptom(
        kind=sign.kind,
        step=sign.step,
        explanation=sign.explanation,
        suggestion=sign.suggestion,
        layer=sign.layer or None,
        model=model,
        op_type=sign.op_type,
        code=recording.sources.code(frame),
        ref=_event_at(recording, sign.code_location),
        **location_fields(frame),
    )


def _event_at(recording: Recording, code_location: bytes) -> str:
    """The last one that was kept."""
    encoded = recording.stacks.encoded_since(0)
    if code_location not in encoded:
        return ""
    stack, traces = encoded.index(code_location), recording.traces
    if op := next((op for op in reversed(recording.graphs.ops) if op.stack == stack), None):
        for is_own in (True, False):
            sites = [
                n
                for n, one in enumerate(recording.site_ops)
                if one and (one is op if is_own else one.graph is op.graph)
            ]
            if len(found := np.flatnonzero(np.isin(traces.site, sites))):
                near = TraceRef(int(found[-1]))
                return str(near if is_own else OpRef(op.number, near))
    found = np.flatnonzero(recording.executions.stack == stack)
    return str(ExecutionRef(int(found[-1]))) if len(found) else ""


def _with_origin(navigator: Navigator, symptom: Symptom, findings: Sequence[Finding]) -> Symptom:
    """The op that made the latest of the values for which updates were skipped."""
    skipped = [one for one in findings if one.path and "update_skipped" in one.path[-1].roles]
    finding = max(skipped, key=lambda one: (one.harmful, one.last_step or 0, one.count), default=None)
    if finding is None or parse_ref(finding.ref) is None:
        return symptom
    advice = finding.suggestion or suggestion_for(finding.cause, navigator.recording.dialect.advice)
    return replace(
        symptom,
        explanation=f"{symptom.explanation} {finding.explanation}",
        suggestion=advice if advice and finding.cause not in _OF_NO_HELP else symptom.suggestion,
        **{name: getattr(finding, name) for name in ("file", "line", "cell", "code", "op_type", "ref")},
        layer=layer_of(navigator, finding),
    )


def _with_warnings(
    navigator: Navigator, symptoms: list[Symptom], warnings: Sequence[OverflowWarning]
) -> Iterator[Symptom]:
    """They are one symptom, together with any growth that was seen. A metric's sum only repeats the loss."""
    text = " ".join(warning.text for warning in warnings if not warning.in_metric)
    grown = next((symptom for symptom in symptoms if symptom.kind == "growth"), None)
    for symptom in symptoms:
        yield replace(symptom, explanation=f"{symptom.explanation} {text}") if symptom is grown and text else symptom
    if warnings and grown is None:
        recording, first = navigator.recording, warnings[0]
        overflow = next((symptom for symptom in symptoms if symptom.kind == "silent_overflow"), None)
        advice = f"{advice_near_limit(first.dtype, in_layer=False)} If it grew in training, lower the learning rate."
        yield Symptom(
            kind="growth",
            step=first.step,
            explanation=text or first.text,
            suggestion=overflow.suggestion if overflow else recording.dialect.advice.fill(advice),
            code=recording.sources.code(first.frame),
            **location_fields(first.frame),
        )
