"""The phrases that every form of a diagnosis shares. They are not escaped yet."""

from __future__ import annotations

import os

from msgspec.structs import replace

from ..diagnosis.phrases import counted, joined, spell_place
from ..diagnosis.results import Diagnosis, Finding, Root, Symptom, SymptomKind
from ..dialects.registry import DIALECTS

_VERDICTS = {
    "harmful": ("red", "NaN or Inf reached a result or a variable"),
    "harmless": ("green", "NaN or Inf appeared, and did no harm"),
    "clean": ("green", "no NaN or Inf"),
    "unknown": ("yellow", "this recording cannot tell"),
}
_SYMPTOMS: dict[SymptomKind, str] = {
    "silent_overflow": "silent overflow",
    "loss_scale_collapse": "loss scale collapse",
    "gradient_underflow": "gradient underflow",
    "dead_units": "dead units",
    "saturated_units": "saturated units",
    "no_gradient": "missing gradient",
    "vanishing_gradient": "vanishing gradient",
    "spike": "loss spike",
    "growth": "growth toward overflow",
}
_SAME_ROOT = "Its root is the one above, and so is the fix."
_PATH_SHOWN = 8
_LOADING = {
    "model.weights.h5": "model.load_weights({})  # Before the failing step.",
    "weights.npz": "weights = np.load({})  # Before the failing step.",
    "batch.npz": "batch = np.load({})",
    "root_weights.npz": "root_weights = np.load({})  # Before the root began.",
    "root_batch.npz": "root_batch = np.load({})",
}


def verdict_words(diagnosis: Diagnosis) -> tuple[str, str]:
    """Its colour and its meaning. A run with symptoms must not look well."""
    colour, meaning = _VERDICTS[diagnosis.verdict]
    if not diagnosis.symptoms or diagnosis.verdict == "harmful":
        return colour, meaning
    opening = {"harmless": "NaN or Inf reached no result", "unknown": "this recording cannot tell of NaN or Inf"}
    count = counted(len(diagnosis.symptoms), "symptom")
    return "yellow", f"{opening.get(diagnosis.verdict, meaning)}, but the training shows {count} of trouble"


def harmless_title(diagnosis: Diagnosis) -> str:
    """A symptom may be the very harm that one of them did."""
    return "NaN or Inf that reached no result" if diagnosis.symptoms else "Harmless"


def by_harm(diagnosis: Diagnosis) -> tuple[list[Finding], list[Finding]]:
    """The harmful findings, and the harmless ones. A root that several share is told with the first."""
    harmful, told = list[Finding](), set[tuple[str, int | None, str]]()
    for finding in (one for one in diagnosis.findings if one.harmful):
        key = (root.explanation, root.step, root.fix) if (root := separate_root(finding)) else None
        harmful.append(replace(finding, root=None, suggestion=_SAME_ROOT, proof=None) if key in told else finding)
        told.update(filter(None, [key]))
    return harmful, [one for one in diagnosis.findings if not one.harmful]


def footnotes(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    """What follows the findings, each with its label."""
    saved = [("Saved", ", ".join(diagnosis.files))] if diagnosis.files else []
    warnings = (("Warning", one) for one in untold_warnings(diagnosis))
    return [*saved, *warnings, *(("Note", one) for one in diagnosis.notes)]


def untold_warnings(diagnosis: Diagnosis) -> tuple[str, ...]:
    """Symptoms of growth tell them too, but a pack of an earlier release has none."""
    return () if any(symptom.kind == "growth" for symptom in diagnosis.symptoms) else diagnosis.warnings


def unchecked(diagnosis: Diagnosis) -> str:
    """Which symptoms were not looked for. Beside a NaN, that is of no interest."""
    if not diagnosis.unchecked_symptoms or diagnosis.verdict == "harmful":
        return ""
    kinds = [_SYMPTOMS[kind] for kind in diagnosis.unchecked_symptoms]
    return f"Not looked for: {joined(kinds)}. tfdbg run without --guard looks for all, except in TF1 sessions."


def symptom_heading(symptom: Symptom, diagnosis: Diagnosis | None = None) -> str:
    """Such as 'Symptom: dead units in layer "dense_1", from step 40'."""
    harms = [finding for finding in diagnosis.findings if finding.harmful] if diagnosis else []
    harms = [finding for finding in harms if symptom.model in (None, finding.model)]
    came_before = any(one.training_step is None or (symptom.step or 0) <= one.training_step for one in harms)
    layer = f' in layer "{symptom.layer}"' if symptom.layer else ""
    step = "" if symptom.step is None else f", {'at' if symptom.kind == 'spike' else 'from'} step {symptom.step}"
    return f"Symptom{' before the NaN' * came_before}: {_SYMPTOMS[symptom.kind]}{layer}{step}"


def symptom_details(symptom: Symptom, label: str = "Try") -> dict[str, str]:
    """What follows its line, by labels. `label` is that of the suggestion."""
    whose = filter(None, (symptom.model and f'model "{symptom.model}"', symptom.worker))
    return {"Seen": symptom.explanation, label: symptom.suggestion, "In": ", ".join(whose)}


def loading_code(diagnosis: Diagnosis, folder: str = "") -> list[str]:
    """Python that loads what the guard saved of the first failure."""
    first = diagnosis.files[0].partition("/")[0] if diagnosis.files else ""
    paths = {name: os.path.join(folder, first, name) for name in _LOADING if f"{first}/{name}" in diagnosis.files}
    if "model.weights.h5" in paths:
        paths.pop("weights.npz", None)
    return ["import numpy as np", *(_LOADING[name].format(repr(path)) for name, path in paths.items())] * bool(paths)


def separate_root(finding: Finding) -> Root | None:
    """Its root, unless that is the very op that failed, so that one telling serves for both."""
    root = finding.root
    is_same = root and (root.file, root.line) == (finding.file, finding.line)
    return None if root and is_same and root.explanation.startswith(finding.explanation) else root


def root_heading(root: Root) -> str:
    return f"Root ({root.kind.replace('_', ' ')}): "


def sentence(finding: Finding) -> str:
    return finding.root.explanation if finding.root and not separate_root(finding) else finding.explanation


def code_lines(about: Finding | Root | Symptom) -> list[str]:
    """Its line, and with a fix, both as a diff."""
    shown = about.root if isinstance(about, Finding) and about.root and not separate_root(about) else about
    fixed = shown.fixed_code if isinstance(shown, Root) else None
    return [f"- {shown.code}", f"+ {fixed}"] if shown.code and fixed else list(filter(None, [shown.code]))


def advice(finding: Finding, label: str = "Try") -> dict[str, str]:
    """The proof goes on from the advice, so it has no label."""
    return {own: text for own, text in {label: finding.suggestion, "": finding.proof}.items() if text}


def conclusions(finding: Finding) -> dict[str, str]:
    """The sentences with which every form ends a finding, by their labels."""
    sentences = {
        "Where": finding.element.description if finding.element else None,
        "Harm" if finding.harmful else "Why": finding.consequence,
        "Doubt": finding.doubt,
    }
    return {label: text for label, text in sentences.items() if text}


def has_place(about: Finding | Root | Symptom) -> bool:
    """A symptom may be of the whole training, so that no line is missing."""
    return bool(about.file) or not isinstance(about, Symptom)


def place(about: Finding | Root | Symptom) -> str:
    return spell_place(about.file, about.line, about.cell) if about.file else "(line not recorded)"


def ops_on_path(finding: Finding) -> list[str]:
    ops = [_spoken(step.op_type or "?") for step in finding.path]
    return ops if len(ops) <= _PATH_SHOWN else [*ops[: _PATH_SHOWN - 2], "...", ops[-1]]


def op_words(finding: Finding) -> list[str]:
    """Its op's type and name, unless that only brought data in."""
    is_data = _spoken(finding.op_type or "") != (finding.op_type or "")
    return [] if is_data else list(filter(None, (finding.op_type, finding.op_name)))


def _spoken(op_type: str) -> str:
    """A finding does not say which framework it is from, but each has its own names for the ops that bring data in."""
    return next((words for one in DIALECTS.values() if (words := one.spoken(op_type)) != op_type), op_type)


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
        "iteration {} of its loop": finding.loop_iteration,
    }
    return ", ".join(form.format(value) for form, value in parts.items() if value is not None)


def repeats(finding: Finding) -> str:
    times = "once" if finding.count == 1 else f"{finding.count:,} times"
    spans_steps = finding.step is not None and finding.last_step not in (None, finding.step)
    spans_steps &= finding.training_step in (None, finding.step)  # Or else they are not the steps of the heading.
    return f"{times} in steps {finding.step} to {finding.last_step}" if spans_steps else times
