"""How a result shows itself in Python: as `repr`, as `str`, and in a notebook."""

from __future__ import annotations

from ..comparison.results import Comparison
from ..diagnosis.phrases import counted
from ..diagnosis.results import Diagnosis, Finding, Symptom
from .card import diagnosis_card, finding_card, symptom_card
from .comparison_card import comparison_card
from .comparison_text import describe_comparison
from .text import describe, describe_finding, describe_symptom
from .wording import place

_Result = Diagnosis | Finding | Symptom | Comparison


def summary(result: _Result) -> str:
    if isinstance(result, Comparison):
        return f"<Comparison of {result.name_a!r} and {result.name_b!r}: {result.summary!r}>"
    if isinstance(result, Finding):
        return f"<Finding: {'harmful' if result.harmful else 'harmless'}, {result.cause!r} at {place(result)!r}>"
    if isinstance(result, Symptom):
        return f"<Symptom: {result.kind!r} at {place(result)!r}>"
    symptoms = f", {counted(len(result.symptoms), 'symptom')}" if result.symptoms else ""
    return f"<Diagnosis of {result.name!r}: {result.verdict}, {counted(len(result.findings), 'finding')}{symptoms}>"


def text(result: _Result) -> str:
    if isinstance(result, Comparison):
        return "\n".join(describe_comparison(result, colours=False))
    if isinstance(result, Diagnosis):
        return "\n".join(describe(result, colours=False))
    return describe_finding(result) if isinstance(result, Finding) else describe_symptom(result)


def html(result: _Result) -> str:
    if isinstance(result, Comparison):
        return comparison_card(result)
    if isinstance(result, Diagnosis):
        return diagnosis_card(result)
    return finding_card(result) if isinstance(result, Finding) else symptom_card(result)
