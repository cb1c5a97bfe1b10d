"""A diagnosis as a small HTML card, for a notebook. Names and source come from a dump, so they must stay text.

Notebooks drop style sheets and do not tell their theme. So styles are inline, text keeps the colour around it, and
surfaces are a translucent grey.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

from ..diagnosis.results import Diagnosis, Finding, Root, Symptom
from .loss_chart import loss_chart
from .terminal import plain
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
_ACCENTS = {"red": "#e5485f", "green": "#3a9d5d", "yellow": "#c08a10"}
_TINT, _RULE = "rgba(128, 128, 128, 0.14)", "1px solid rgba(128, 128, 128, 0.4)"
_MONO = "font-family: Menlo, Consolas, monospace; font-size: 0.92em"


def diagnosis_card(diagnosis: Diagnosis) -> str:
    colour, meaning = verdict_words(diagnosis)
    title = f"Run {_code(diagnosis.name)}: <strong>{diagnosis.verdict}</strong> ({meaning})"
    return _card(colour, [_block(title), *_troubles(diagnosis), *_harmless(diagnosis), *_footnotes(diagnosis)])


def finding_card(finding: Finding) -> str:
    return _card("red" if finding.harmful else "green", _finding(finding))


def symptom_card(symptom: Symptom) -> str:
    return _card("yellow", _symptom(symptom))


def announcement_card(title: str, diagnosis: Diagnosis, commands: Sequence[str], folder: str) -> str:
    """`commands` open the run."""
    opening = [_row("Open it", "<br>".join(_code(command) for command in commands))] if commands else []
    colour = "yellow" if diagnosis.symptoms and not diagnosis.findings else "red"
    return _card(colour, [_block(_text(title)), *_troubles(diagnosis), *_footnotes(diagnosis, folder), *opening])


def _card(colour: str, parts: Iterable[str]) -> str:
    frame = f"border: {_RULE}; border-left: 4px solid {_ACCENTS[colour]}; border-radius: 4px"
    style = f"{frame}; max-width: 62em; margin: 6px 0; padding: 6px 12px; line-height: 1.45; word-wrap: break-word"
    # Without these classes, what lies between two dollar signs is set as a formula.
    return f'<div class="tfdbg-card mathjax_ignore tex2jax_ignore" style="{style}">{"".join(parts)}</div>'


def _troubles(diagnosis: Diagnosis) -> list[str]:
    """The harmful findings, and then the symptoms."""
    findings, symptoms = by_harm(diagnosis)[0], diagnosis.symptoms
    parts = [
        *map(_finding, findings[:_HARMFUL_SHOWN]),
        *(_symptom(one, diagnosis) for one in symptoms[:_SYMPTOMS_SHOWN]),
    ]
    shown = [_block("".join(part), "margin: 6px 0 0") for part in parts]
    more = [*_more(findings, _HARMFUL_SHOWN), *_more(symptoms, _SYMPTOMS_SHOWN, ".symptoms")]
    return [f'<div style="margin: 8px 0; border-top: {_RULE}"></div>'.join(shown), *more]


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
    return [_block("".join(first), "margin: 0 0 10px"), *_titled(title, finding), *_rows(details)]


def _titled(title: str, about: Finding | Root | Symptom) -> list[str]:
    source = _block(_text(place(about)), "font-size: 0.92em") + "<br>".join(map(_code, code_lines(about)))
    box = f"margin: 6px 0; padding: 4px 8px; border-radius: 3px; background-color: {_TINT}"
    return [_block(f"<strong>{_text(title)}</strong>"), *[_block(source, box)] * has_place(about)]


def _rows(details: dict[str, str]) -> list[str]:
    return [_row(label, _text(text)) for label, text in details.items() if text]


def _chart(finding: Finding) -> list[str]:
    """In characters, since notebooks drop SVG from output that they do not trust."""
    return [_row("Losses", "<br>".join(map(_code, lines)))] if (lines := loss_chart(finding)) else []


def _harmless(diagnosis: Diagnosis) -> list[str]:
    findings = by_harm(diagnosis)[1]
    items = [
        _block(_text(f"{one.explanation} {one.consequence} {place(one)}, {repeats(one)}."), "margin: 4px 0 4px 1em")
        for one in findings[:_HARMLESS_SHOWN]
    ]
    summary = f'<summary style="cursor: pointer">{harmless_title(diagnosis)} ({len(findings):,})</summary>'
    return [f"<details>{summary}{''.join(items + _more(findings, _HARMLESS_SHOWN))}</details>"] if findings else []


def _more(items: Sequence[object], shown: int, field: str = ".findings") -> list[str]:
    return [_block(f"{len(items) - shown:,} more, in {_code(field)}")] if len(items) > shown else []


def _footnotes(diagnosis: Diagnosis, folder: str = "") -> list[str]:
    code = "<br>".join(map(_code, loading_code(diagnosis, folder)))
    rows = [*(_row(label, _text(text)) for label, text in footnotes(diagnosis)), *[_row("Load it", code)] * bool(code)]
    gaps = unchecked(diagnosis)
    return rows + [_block(_text(gaps), "margin: 2px 0; font-size: 0.92em; opacity: 0.75")] * bool(gaps)


def _row(label: str, content: str) -> str:
    title = f'<strong style="float: left; margin-left: -5em">{label}</strong>'
    return _block(f"{title} {content}", "margin: 2px 0; padding-left: 5em")


def _block(content: str, style: str = "margin: 2px 0") -> str:
    return f'<div style="{style}">{content}</div>'


def _code(text: str) -> str:
    """Not a `code` element, to which each notebook gives colours of its own."""
    return f'<span style="{_MONO}; white-space: pre-wrap">{_text(text)}</span>'


def _text(text: str) -> str:
    return html.escape(plain(text), quote=False)
