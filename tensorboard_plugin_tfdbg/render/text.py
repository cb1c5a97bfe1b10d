"""A diagnosis as readable text."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Callable

from ..diagnosis.names import spoken
from ..diagnosis.results import Diagnosis, Finding
from .terminal import plain, styled

VERDICTS = {
    "harmful": ("red", "NaN or Inf reached a result or a variable"),
    "harmless": ("green", "NaN or Inf appeared, and did no harm"),
    "clean": ("green", "no NaN or Inf"),
    "unknown": ("yellow", "this recording cannot tell"),
}
_HARMLESS_SHOWN = 5
_PATH_SHOWN = 8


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
        lines += _wrapped("    - ", f"{finding.explanation} {finding.consequence}")
        lines.append(style(f"      {_place(finding)}, {repeats(finding)}", "dim"))
    if len(minor) > _HARMLESS_SHOWN:
        lines.append(f"    and {len(minor) - _HARMLESS_SHOWN:,} more; --json lists them all")
    if diagnosis.files:
        lines += ["", *_wrapped("  Saved: ", ", ".join(diagnosis.files))]
    for warning in diagnosis.warnings:
        lines += ["", *_wrapped("  Warning: ", warning)]
    for note in diagnosis.notes:
        lines += ["", *_wrapped("  Note: ", note)]
    return lines


def _unstyled(text: str, style: str) -> str:
    return text


def _harmful(finding: Finding, style: Callable[[str, str], str]) -> list[str]:
    lines = [style(line, "bold") for line in _wrapped("  ", heading(finding) + finding.explanation)]
    lines += ["", f"    {_place(finding)}"]
    if finding.code:
        lines.append(f"      {plain(finding.code)}")
    op = " ".join(f'"{word}"' if place else word for place, word in enumerate(op_words(finding)))
    ops = [spoken(hop.op_type or "?") for hop in finding.path]
    details = {
        "When": position(finding),
        "Op": ", ".join(filter(None, (op, finding.phase, repeats(finding)))),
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


def op_words(finding: Finding) -> list[str]:
    """Its op's type and name, unless that only brought data in."""
    is_data = spoken(finding.op_type or "") != (finding.op_type or "")
    return [] if is_data else list(filter(None, (finding.op_type, finding.op_name)))


def heading(finding: Finding) -> str:
    """Such as "Step 12, in validation: "."""
    step = finding.step if finding.training_step is None else finding.training_step
    stage = f"in {finding.stage}" if finding.stage not in (None, "training") else ""
    words = ", ".join(filter(None, ("" if step is None else f"step {step}", stage)))
    return f"{words.capitalize()}: " if words else ""


def position(finding: Finding) -> str:
    """Such as 'model "gan", epoch 7, batch 4, optimizer iteration 63'."""
    parts = {
        'model "{}"': finding.model,
        "epoch {}": finding.epoch,
        f"{'' if finding.stage in (None, 'training') else f'{finding.stage} '}batch {{}}": finding.batch,
        "optimizer iteration {}": finding.iteration,
    }
    return ", ".join(form.format(value) for form, value in parts.items() if value is not None)


def repeats(finding: Finding) -> str:
    times = "once" if finding.count == 1 else f"{finding.count:,} times"
    spans_steps = finding.step is not None and finding.last_step not in (None, finding.step)
    spans_steps &= finding.training_step in (None, finding.step)  # Or else they are not the steps of the heading.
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
