"""A diagnosis as readable text."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Callable

from ..diagnosis.results import Diagnosis, Finding
from .terminal import plain, styled
from .wording import VERDICTS, heading, op_words, ops_on_path, place, position, repeats

_HARMLESS_SHOWN = 5


def describe(diagnosis: Diagnosis, *, harmless: bool = True, colours: bool = True) -> list[str]:
    style = styled if colours else _unstyled
    colour, meaning = VERDICTS[diagnosis.verdict]
    lines = [f"Run {style(plain(diagnosis.name), 'bold')}: {style(diagnosis.verdict, colour)} ({meaning})"]
    minor = [finding for finding in diagnosis.findings if harmless and not finding.harmful]
    for finding in diagnosis.findings:
        if finding.harmful:
            lines += ["", *_harmful(finding, style)]
    if minor:
        lines += ["", f"  Harmless ({len(minor):,}):"]
    for finding in minor[:_HARMLESS_SHOWN]:
        lines += _harmless(finding, style, "    - ")
    if len(minor) > _HARMLESS_SHOWN:
        lines.append(f"    and {len(minor) - _HARMLESS_SHOWN:,} more; --json lists them all")
    if diagnosis.files:
        lines += ["", *_wrapped("  Saved: ", ", ".join(diagnosis.files))]
    for warning in diagnosis.warnings:
        lines += ["", *_wrapped("  Warning: ", warning)]
    for note in diagnosis.notes:
        lines += ["", *_wrapped("  Note: ", note)]
    return lines


def describe_finding(finding: Finding) -> list[str]:
    return _harmful(finding, _unstyled) if finding.harmful else _harmless(finding, _unstyled, "  Harmless: ")


def _unstyled(text: str, style: str) -> str:
    return text


def _harmless(finding: Finding, style: Callable[[str, str], str], prefix: str) -> list[str]:
    where = f"{' ' * len(prefix)}{plain(place(finding))}, {repeats(finding)}"
    return [*_wrapped(prefix, f"{finding.explanation} {finding.consequence}"), style(where, "dim")]


def _harmful(finding: Finding, style: Callable[[str, str], str]) -> list[str]:
    lines = [style(line, "bold") for line in _wrapped("  ", heading(finding) + finding.explanation)]
    lines += ["", f"    {plain(place(finding))}"]
    if finding.code:
        lines.append(f"      {plain(finding.code)}")
    op = " ".join(f'"{word}"' if index else word for index, word in enumerate(op_words(finding)))
    details = {
        "When": position(finding),
        "Op": ", ".join(filter(None, (op, finding.phase, repeats(finding)))),
        "Path": " -> ".join(ops_on_path(finding)),
        "Where": finding.element.description if finding.element else None,
        "Harm": finding.consequence,
        "Try": finding.suggestion,
        "Doubt": finding.doubt,
    }
    lines.append("")
    for label, text in details.items():
        lines += _wrapped(f"    {label + ':':7}", text) if text else []
    return lines


def _wrapped(prefix: str, text: str) -> list[str]:
    width = min(max(shutil.get_terminal_size((120, 24)).columns, 40), 120)
    indent = " " * len(prefix)
    return textwrap.wrap(
        plain(text),
        width,
        initial_indent=prefix,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
