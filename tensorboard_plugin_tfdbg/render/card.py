"""A diagnosis as a small HTML card, for a notebook."""

from __future__ import annotations

from collections.abc import Sequence

from ..diagnosis.results import Diagnosis, Finding, Root, Symptom
from .card_parts import RULE, block, card, code, escaped, row, source_box
from .loss_chart import loss_chart
from .wording import (
    advice,
    by_harm,
    code_lines,
    conclusions,
    footnotes,
    harmless_title,
    has_place,
    heading,
    loading_code,
    ops_on_path,
    place,
    position,
    repeats,
    root_heading,
    sentence,
    separate_root,
    symptom_details,
    symptom_heading,
    unchecked,
    verdict_words,
)

_HARMFUL_SHOWN, _HARMLESS_SHOWN, _SYMPTOMS_SHOWN = 3, 5, 3


def diagnosis_card(diagnosis: Diagnosis) -> str:
    colour, meaning = verdict_words(diagnosis)
    title = f"Run {code(diagnosis.name)}: <strong>{diagnosis.verdict}</strong> ({meaning})"
    return card(colour, [block(title), *_troubles(diagnosis), *_harmless(diagnosis), *_footnotes(diagnosis)])


def finding_card(finding: Finding) -> str:
    return card("red" if finding.harmful else "green", _finding(finding))


def symptom_card(symptom: Symptom) -> str:
    return card("yellow", _symptom(symptom))


def announcement_card(title: str, diagnosis: Diagnosis, commands: Sequence[str], folder: str) -> str:
    """`commands` open the run."""
    opening = [row("Open it", "<br>".join(code(command) for command in commands))] if commands else []
    colour = "yellow" if diagnosis.symptoms and not diagnosis.findings else "red"
    return card(colour, [block(escaped(title)), *_troubles(diagnosis), *_footnotes(diagnosis, folder), *opening])


def _troubles(diagnosis: Diagnosis) -> list[str]:
    """The harmful findings, and then the symptoms."""
    findings, symptoms = by_harm(diagnosis)[0], diagnosis.symptoms
    parts = [
        *map(_finding, findings[:_HARMFUL_SHOWN]),
        *(_symptom(one, diagnosis) for one in symptoms[:_SYMPTOMS_SHOWN]),
    ]
    shown = [block("".join(part), "margin: 6px 0 0") for part in parts]
    more = [*_more(findings, _HARMFUL_SHOWN), *_more(symptoms, _SYMPTOMS_SHOWN, ".symptoms")]
    return [f'<div style="margin: 8px 0; border-top: {RULE}"></div>'.join(shown), *more]


def _symptom(symptom: Symptom, diagnosis: Diagnosis | None = None) -> list[str]:
    return [*_titled(symptom_heading(symptom, diagnosis), symptom), *_rows(symptom_details(symptom, "Fix"))]


def _finding(finding: Finding) -> list[str]:
    title = (heading(finding) if finding.harmful else "Harmless: ") + sentence(finding)
    details = {
        "When": ", ".join(filter(None, (position(finding), repeats(finding) if finding.count > 1 else ""))),
        "Path": " \N{RIGHTWARDS ARROW} ".join(ops_on_path(finding)),
        **conclusions(finding),
    }
    fix, root = [*_rows(advice(finding, "Fix")), *_chart(finding)], separate_root(finding)
    if root is None:
        return [*_titled(title, finding), *fix, *_rows(details)]
    first = [*_titled(root_heading(root) + root.explanation, root), *fix]
    return [block("".join(first), "margin: 0 0 10px"), *_titled(title, finding), *_rows(details)]


def _titled(title: str, about: Finding | Root | Symptom) -> list[str]:
    source = source_box(place(about), code_lines(about))
    return [block(f"<strong>{escaped(title)}</strong>"), *[source] * has_place(about)]


def _rows(details: dict[str, str]) -> list[str]:
    return [row(label, escaped(text)) for label, text in details.items() if text]


def _chart(finding: Finding) -> list[str]:
    """In characters, since notebooks drop SVG from output that they do not trust."""
    return [row("Losses", "<br>".join(map(code, lines)))] if (lines := loss_chart(finding)) else []


def _harmless(diagnosis: Diagnosis) -> list[str]:
    findings = by_harm(diagnosis)[1]
    items = [
        block(escaped(f"{one.explanation} {one.consequence} {place(one)}, {repeats(one)}."), "margin: 4px 0 4px 1em")
        for one in findings[:_HARMLESS_SHOWN]
    ]
    summary = f'<summary style="cursor: pointer">{harmless_title(diagnosis)} ({len(findings):,})</summary>'
    return [f"<details>{summary}{''.join(items + _more(findings, _HARMLESS_SHOWN))}</details>"] if findings else []


def _more(items: Sequence[object], shown: int, field: str = ".findings") -> list[str]:
    return [block(f"{len(items) - shown:,} more, in {code(field)}")] if len(items) > shown else []


def _footnotes(diagnosis: Diagnosis, folder: str = "") -> list[str]:
    loading = "<br>".join(map(code, loading_code(diagnosis, folder)))
    rows = [
        *(row(label, escaped(text)) for label, text in footnotes(diagnosis)),
        *[row("Load it", loading)] * bool(loading),
    ]
    gaps = unchecked(diagnosis)
    return rows + [block(escaped(gaps), "margin: 2px 0; font-size: 0.92em; opacity: 0.75")] * bool(gaps)
