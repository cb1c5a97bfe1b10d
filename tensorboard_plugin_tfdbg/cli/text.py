"""A diagnosis as readable text."""

from __future__ import annotations

import re
import shutil
import textwrap

import msgspec

from ..diagnosis.results import Diagnosis, Finding
from .terminal import plain, styled

_VERDICTS = {
    "harmful": ("red", "NaN or Inf reached a result or a variable"),
    "harmless": ("green", "NaN or Inf appeared, and did no harm"),
    "clean": ("green", "no NaN or Inf"),
    "unknown": ("yellow", "this recording cannot tell"),
}
_COLOUR = re.compile("\x1b\\[[0-9;]*m")
_HARMLESS_SHOWN = 5
_PATH_SHOWN = 8


def describe(diagnosis: Diagnosis, *, harmless: bool = True, colours: bool = True) -> list[str]:
    if not harmless:
        diagnosis = msgspec.structs.replace(diagnosis, findings=tuple(f for f in diagnosis.findings if f.harmful))
    lines = _describe(diagnosis)
    return lines if colours else [_COLOUR.sub("", line) for line in lines]


def _describe(diagnosis: Diagnosis) -> list[str]:
    colour, meaning = _VERDICTS[diagnosis.verdict]
    lines = [f"Run {styled(plain(diagnosis.name), 'bold')}: {styled(diagnosis.verdict, colour)} ({meaning})"]
    harmless = [finding for finding in diagnosis.findings if not finding.harmful]
    for finding in diagnosis.findings:
        if finding.harmful:
            lines += ["", *_harmful(finding)]
    if harmless:
        lines += ["", f"  Harmless ({len(harmless):,}):"]
    for finding in harmless[:_HARMLESS_SHOWN]:
        lines += _wrapped("    - ", f"{finding.explanation} {finding.consequence}")
        lines.append(styled(f"      {_place(finding)}, {_repeats(finding)}", "dim"))
    if len(harmless) > _HARMLESS_SHOWN:
        lines.append(f"    and {len(harmless) - _HARMLESS_SHOWN:,} more; --json lists them all")
    if diagnosis.files:
        lines += ["", *_wrapped("  Saved: ", ", ".join(diagnosis.files))]
    for warning in diagnosis.warnings:
        lines += ["", *_wrapped("  Warning: ", warning)]
    for note in diagnosis.notes:
        lines += ["", *_wrapped("  Note: ", note)]
    return lines


def _harmful(finding: Finding) -> list[str]:
    step = "" if finding.step is None else f"Step {finding.step}: "
    lines = [styled(line, "bold") for line in _wrapped("  ", step + finding.explanation)]
    lines += ["", f"    {_place(finding)}"]
    if finding.code:
        lines.append(f"      {plain(finding.code)}")
    op = " ".join(filter(None, (finding.op_type, finding.op_name and f'"{finding.op_name}"')))
    ops = [hop.op_type or "?" for hop in finding.path]
    details = {
        "Op": ", ".join(filter(None, (op, finding.phase, _repeats(finding)))),
        "Path": " -> ".join(ops if len(ops) <= _PATH_SHOWN else [*ops[: _PATH_SHOWN - 2], "...", ops[-1]]),
        "Where": finding.element.description if finding.element else None,
        "Harm": finding.consequence,
        "Try": finding.suggestion,
        "Doubt": finding.doubt,
    }
    lines.append("")
    for label, text in details.items():
        lines += _wrapped(f"    {label + ':':7}", text) if text else []
    return lines


def _place(finding: Finding) -> str:
    return plain(f"{finding.file}:{finding.line}") if finding.file else "(line not recorded)"


def _repeats(finding: Finding) -> str:
    times = "once" if finding.count == 1 else f"{finding.count:,} times"
    spans_steps = finding.step is not None and finding.last_step not in (None, finding.step)
    return f"{times} in steps {finding.step} to {finding.last_step}" if spans_steps else times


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
