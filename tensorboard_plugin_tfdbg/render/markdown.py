"""A diagnosis as Markdown, for a bug report. Names and source come from a dump, so they must stay text."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib import metadata

from ..diagnosis.phrases import base_name, capitalized, spell_place
from ..diagnosis.results import Diagnosis, Finding, PathStep, Root, Symptom
from ..formats.health import Health
from .loss_chart import loss_chart
from .terminal import plain
from .wording import (
    advice,
    by_harm,
    code_lines,
    conclusions,
    harmless_title,
    has_place,
    heading,
    op_words,
    place,
    position,
    repeats,
    root_heading,
    sentence,
    separate_root,
    symptom_details,
    symptom_heading,
    unchecked,
    untold_warnings,
    verdict_words,
)

# A GitHub issue holds 65,536 characters.
_HARMFUL_SHOWN, _HARMLESS_SHOWN, _SYMPTOMS_SHOWN = 5, 10, 5
# An underscore within a word is no markup, and escaping it would spoil a search for the name.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\s)#(?=#*$)|(?<=\w):(?=//)")
_KINDS = {"nan": "NaN", "neg_inf": "-Inf", "pos_inf": "+Inf"}


def as_markdown(diagnosis: Diagnosis, callers: Callable[[Finding], list[str]], recorded_with: str | None) -> list[str]:
    """`callers` gives the lines of a finding's traceback. `recorded_with` is a framework and its version."""
    lines = [
        f"## Run {_code(diagnosis.name)}: {diagnosis.verdict}",
        "",
        f"{capitalized(verdict_words(diagnosis)[1])}.",
    ]
    harmful, harmless = by_harm(diagnosis)
    for finding in harmful[:_HARMFUL_SHOWN]:
        lines += ["", *_harmful(finding)]
        if stack := callers(finding):
            lines += ["", "Called from, outermost first:", "", *_fenced(stack, "text")]
    lines += _section("More harmful findings", list(map(_briefly, harmful[_HARMFUL_SHOWN:])), _HARMLESS_SHOWN)
    for symptom in diagnosis.symptoms[:_SYMPTOMS_SHOWN]:
        details = {label: _text(text) for label, text in symptom_details(symptom).items()}
        lines += ["", *_block(_text(symptom_heading(symptom, diagnosis)), symptom, details)]
    others = [_text(symptom_heading(symptom, diagnosis)) for symptom in diagnosis.symptoms[_SYMPTOMS_SHOWN:]]
    lines += _section("More symptoms", others, _HARMLESS_SHOWN)
    lines += _section(harmless_title(diagnosis), list(map(_briefly, harmless)), _HARMLESS_SHOWN)
    lines += _section("Warnings", list(map(_text, untold_warnings(diagnosis))))
    lines += _section("Notes", [_text(note) for note in (*diagnosis.notes, unchecked(diagnosis)) if note])
    lines += _section("Saved by the guard", list(map(_code, diagnosis.files)))
    recorded = f"Recorded with {_text(recorded_with)}. " if recorded_with else ""
    version = metadata.version("tensorboard_plugin_tfdbg")
    return [*lines, "", f"{recorded}Diagnosed by tensorboard_plugin_tfdbg {version}."]


def _harmful(finding: Finding) -> list[str]:
    op = " ".join(map(_code, op_words(finding)))
    details = {
        "When": _text(position(finding), in_line=True),
        "Op": ", ".join(filter(None, (op, finding.phase, repeats(finding)))),
        "Cause": _code(finding.cause),
        **{label: _text(text) for label, text in conclusions(finding).items()},
    }
    fix, root = {label: _text(text) for label, text in advice(finding).items()}, separate_root(finding)
    chart = ["", *_fenced(loss_chart(finding), "text")] if loss_chart(finding) else []
    lines = [*_block(root_heading(root) + _text(root.explanation), root, fix), *chart, ""] if root else []
    lines += _block(heading(finding) + _text(sentence(finding)), finding, details if root else fix | details)
    lines += [] if root else chart
    if finding.path:
        lines += ["", "| Op | Name | Line | Tensor | Holds | Remark |", "|---|---|---|---|---|---|"]
    return lines + list(map(_row, finding.path))


def _block(title: str, about: Finding | Root | Symptom, details: dict[str, str]) -> list[str]:
    code = code_lines(about)
    source = ["", *_fenced(code, "diff" if len(code) > 1 else "python")] if code else []
    items = [f"- **{label}:** {text}" if label else f"  {text}" for label, text in details.items() if text]
    return [f"### {title}", *["", _place(about), *source] * has_place(about), "", *items]


def _row(step: PathStep) -> str:
    line = spell_place(base_name(step.file), step.line, step.cell) if step.file else None
    cells = step.op_type, step.op_name, line, step.health and _form(step.health), step.health and _holds(step.health)
    return f"| {' | '.join(_text(cell or '', in_line=True) for cell in (*cells, step.remark))} |"


def _form(health: Health) -> str:
    if health.shape:
        shape = f"({', '.join('?' if length is None else str(length) for length in health.shape)})"
    else:
        shape = "scalar" if health.rank == 0 else "" if health.size is None else f"size {health.size:,}"
    return " ".join(filter(None, (health.dtype, shape)))


def _holds(health: Health) -> str:
    if health.finite is None:
        return ""
    counted = [f"{count:,} {label}" for kind, label in _KINDS.items() if (count := getattr(health, kind))]
    bad = ", ".join([*counted, *(_KINDS[kind] for kind in health.holds)]) or "NaN or Inf"
    extremes = [f"{name} {value:.4g}" for name in ("min", "max") if (value := getattr(health, name)) is not None]
    if health.finite:
        return ", ".join(["finite", *extremes])
    return f"{bad}; finite {', '.join(extremes)}" if extremes else bad


def _briefly(finding: Finding) -> str:
    return f"{_text(f'{finding.explanation} {finding.consequence}')} {_place(finding)}, {repeats(finding)}."


def _place(about: Finding | Root | Symptom) -> str:
    return _code(place(about)) if about.file else place(about)


def _section(title: str, items: list[str], most: int | None = None) -> list[str]:
    shown = items[:most]
    more = [f"{len(items) - len(shown):,} more, which `--json` lists."] * (len(shown) < len(items))
    return ["", f"### {title}", "", *(f"- {item}" for item in shown + more)] if items else []


def _text(text: str, *, in_line: bool = False) -> str:
    """`in_line`: it follows other text, where a leading sign cannot begin a list or a heading."""
    escaped = _MARKUP.sub(r"\\\g<0>", " " * in_line + plain(text).strip()).strip()
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _backticks(texts: list[str], fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for text in texts for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, padding = _backticks([text], 1), " " * ("`" in text)
    return f"{ticks}{padding}{plain(text)}{padding}{ticks}"


def _fenced(lines: list[str], language: str) -> list[str]:
    fence = _backticks(lines, 3)
    return [fence + language, *map(plain, lines), fence]
