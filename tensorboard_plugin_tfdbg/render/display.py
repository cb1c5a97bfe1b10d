"""How a diagnosis, a finding or a symptom shows itself in Python: as `repr`, as `str`, and in a notebook."""

from __future__ import annotations

from ..diagnosis.phrases import counted
from ..diagnosis.results import Diagnosis, Finding, Symptom
from .card import diagnosis_card, finding_card, symptom_card
from .text import describe, describe_finding, describe_symptom
from .wording import place


def summary(result: Diagnosis | Finding | Symptom) -> str:
    if isinstance(result, Finding):
        return f"<Finding: {'harmful' if result.harmful else 'harmless'}, {result.cause!r} at {place(result)!r}>"
    if isinstance(result, Symptom):
        return f"<Symptom: {result.kind!r} at {place(result)!r}>"
    symptoms = f", {counted(len(result.symptoms), 'symptom')}" if result.symptoms else ""
    return f"<Diagnosis of {result.name!r}: {result.verdict}, {counted(len(result.findings), 'finding')}{symptoms}>"


def text(result: Diagnosis | Finding | Symptom) -> str:
    if isinstance(result, Diagnosis):
        return "\n".join(describe(result, colours=False))
    return describe_finding(result) if isinstance(result, Finding) else describe_symptom(result)


def html(result: Diagnosis | Finding | Symptom) -> str:
    if isinstance(result, Diagnosis):
        return diagnosis_card(result)
    return finding_card(result) if isinstance(result, Finding) else symptom_card(result)
