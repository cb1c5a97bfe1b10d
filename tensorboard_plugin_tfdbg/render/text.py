"""A diagnosis as readable text."""

from __future__ import annotations

import textwrap
from collections.abc import Callable

from ..diagnosis.results import Diagnosis, Finding, Root, Symptom
from .terminal import plain, styled, unstyled, wrapped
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
    op_words,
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

_HARMLESS_SHOWN = 5


def describe(diagnosis: Diagnosis, *, harmless: bool = True, colours: bool = True, folder: str = "") -> list[str]:
    """`folder` is the run's."""
    style = styled if colours else unstyled
    colour, meaning = verdict_words(diagnosis)
    lines = [f"Run {style(plain(diagnosis.name), 'bold')}: {style(diagnosis.verdict, colour)} ({meaning})"]
    harmful, minor = by_harm(diagnosis)
    for finding in harmful:
        lines += ["", *_harmful(finding, style)]
    for symptom in diagnosis.symptoms:
        lines += ["", *_block(symptom_heading(symptom, diagnosis), symptom, symptom_details(symptom), style)]
    if minor and harmless:
        lines += ["", f"  {harmless_title(diagnosis)} ({len(minor):,}):"]
        for finding in minor[:_HARMLESS_SHOWN]:
            lines += _harmless(finding, style, "    - ")
        if len(minor) > _HARMLESS_SHOWN:
            lines.append(f"    and {len(minor) - _HARMLESS_SHOWN:,} more; --json lists them all")
    for label, text in footnotes(diagnosis):
        lines += ["", *wrapped(f"  {label}: ", text)]
    if gaps := unchecked(diagnosis):
        lines += ["", *(style(line, "dim") for line in wrapped("  ", gaps))]
    if code := loading_code(diagnosis, folder):
        lines += [
            "",
            f"  Load it{'' if folder else ', in the folder of the run'}:",
            *(f"    {plain(one)}" for one in code),
        ]
    return lines


def describe_finding(finding: Finding) -> str:
    lines = _harmful(finding, unstyled) if finding.harmful else _harmless(finding, unstyled, "  Harmless: ")
    return textwrap.dedent("\n".join(lines))


def describe_symptom(symptom: Symptom) -> str:
    return textwrap.dedent("\n".join(_block(symptom_heading(symptom), symptom, symptom_details(symptom), unstyled)))


def _harmless(finding: Finding, style: Callable[[str, str], str], prefix: str) -> list[str]:
    where = f"{' ' * len(prefix)}{plain(place(finding))}, {repeats(finding)}"
    return [*wrapped(prefix, f"{finding.explanation} {finding.consequence}"), style(where, "dim")]


def _harmful(finding: Finding, style: Callable[[str, str], str]) -> list[str]:
    op = " ".join(f'"{word}"' if index else word for index, word in enumerate(op_words(finding)))
    details = {
        "When": position(finding),
        "Op": ", ".join(filter(None, (op, finding.phase, repeats(finding)))),
        "Path": " -> ".join(ops_on_path(finding)),
        **conclusions(finding),
    }
    if (root := separate_root(finding)) is None:
        return _block(heading(finding) + sentence(finding), finding, advice(finding) | details, style)
    first = _block(root_heading(root) + root.explanation, root, advice(finding), style)
    return [*first, "", *_block(heading(finding) + finding.explanation, finding, details, style)]


def _block(
    title: str, about: Finding | Root | Symptom, details: dict[str, str], style: Callable[[str, str], str]
) -> list[str]:
    lines = [*(style(line, "bold") for line in wrapped("  ", title)), ""]
    if has_place(about):
        lines += [f"    {plain(place(about))}", *(f"      {plain(line)}" for line in code_lines(about)), ""]
    return lines + [
        line for label, text in details.items() if text for line in wrapped(f"    {label and label + ':':7}", text)
    ]
