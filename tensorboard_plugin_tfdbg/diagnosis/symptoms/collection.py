"""A run's symptoms: the signs of its trainings at their lines, and those that its harmless findings show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
from msgspec.structs import replace

from ...store.index.trainings import latest_trainings
from ...store.model.recording import Recording
from ...store.model.refs import ExecutionRef, OpRef, TraceRef, parse_ref
from ...structure.navigator import Navigator
from ..explain.causes import suggestion_for
from ..explain.names import location_fields
from ..explain.near_overflow import OverflowWarning
from ..results import Finding, Symptom, SymptomKind
from .course import Sign
from .loss import SLOW_DOWN
from .overflows import silent_overflow
from .rules import signs_in

# Causes before their effects.
_BY_IMPORTANCE: tuple[SymptomKind, ...] = (
    *("silent_overflow", "loss_scale_collapse", "growth", "dead_units", "saturated_units"),
    *("gradient_underflow", "no_gradient", "vanishing_gradient", "spike"),
)
_AFTER_AN_OVERFLOW = ("dead_units", "saturated_units", "gradient_underflow", "no_gradient", "vanishing_gradient")
_SEEN_BY_THE_GUARD = ("loss_scale_collapse", "spike", "growth")
_MOST_SYMPTOMS = 20


def find_symptoms(
    navigator: Navigator, findings: Sequence[Finding], warnings: Sequence[OverflowWarning]
) -> tuple[Symptom, ...]:
    recording = navigator.recording
    found = list(filter(None, (silent_overflow(finding, recording.dialect) for finding in findings)))[:1]
    for table in latest_trainings(recording.annotations.trainings):
        for sign in (sign for sign in signs_in(table, recording.dialect) if sign.explanation):
            symptom = _placed(navigator, sign, table.record.model)
            if sign.kind == "loss_scale_collapse":
                symptom = _with_origin(navigator, symptom, findings)
            if not any(_explains(earlier, symptom) for earlier in found):
                found.append(symptom)
    found.sort(key=lambda symptom: _BY_IMPORTANCE.index(symptom.kind))
    return tuple(_with_warnings(navigator, found, warnings))[:_MOST_SYMPTOMS]


def unchecked_symptoms(recording: Recording) -> tuple[SymptomKind, ...]:
    """Of a run that is known to have trained."""
    annotations = recording.annotations
    if any(not one.guarded for one in annotations.trainings):
        return ()
    if annotations.guard.checked is not None and annotations.guard.checked.steps:
        seen: tuple[str, ...] = _SEEN_BY_THE_GUARD if annotations.trainings else ()
    elif annotations.progress.trained:
        seen = ("silent_overflow", "growth")
    else:
        return ()
    return tuple(kind for kind in get_args(SymptomKind) if kind not in seen)


def _explains(earlier: Symptom, later: Symptom) -> bool:
    """Replicas, and the two losses of a GAN, see the same layers."""
    if earlier.kind == "silent_overflow":
        return later.kind in _AFTER_AN_OVERFLOW and earlier.model in (None, later.model)
    return (earlier.kind, earlier.layer, earlier.line) == (later.kind, later.layer, later.line)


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
    is_pole = finding.cause in ("gradient_at_zero", "gradient_at_boundary", "where_gradient")
    advice = (
        finding.suggestion if finding.harmful else suggestion_for(finding.cause, navigator.recording.dialect.advice)
    )
    return replace(
        symptom,
        explanation=f"{symptom.explanation} {finding.explanation}",
        suggestion=advice if is_pole and advice else symptom.suggestion,
        **{name: getattr(finding, name) for name in ("file", "line", "cell", "code", "op_type", "ref")},
        layer=symptom.layer if finding.line == symptom.line else None,
    )


def _with_warnings(
    navigator: Navigator, symptoms: list[Symptom], warnings: Sequence[OverflowWarning]
) -> Iterator[Symptom]:
    """They are one symptom, together with any growth that was seen."""
    text = " ".join(warning.text for warning in warnings)
    grown = next((symptom for symptom in symptoms if symptom.kind == "growth"), None)
    for symptom in symptoms:
        yield replace(symptom, explanation=f"{symptom.explanation} {text}") if symptom is grown and text else symptom
    if warnings and grown is None:
        recording, (_, step, frame) = navigator.recording, warnings[0]
        advice = "If it keeps growing: " + SLOW_DOWN[0].lower() + SLOW_DOWN[1:] + " If not, scale the inputs down."
        yield Symptom(
            kind="growth",
            step=step,
            explanation=text,
            suggestion=recording.dialect.advice.fill(advice),
            code=recording.sources.code(frame),
            **location_fields(frame),
        )
