"""Chooses each harmful finding's root among the hypotheses, by their trials where the guard ran any."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ...formats.guard_records import Trial
from ...structure.navigator import Navigator
from ..explain.names import location_fields
from ..phrases import capitalized
from ..results import Finding, Root
from .data import data_hypotheses
from .formula import formula_hypotheses
from .hypotheses import Fault, Hypothesis, Support
from .learning_rate import learning_rate_hypotheses
from .precision import precision_hypotheses
from .state import state_hypotheses

# Where several kinds would cure a run, the first is the root: bfloat16 would hide a -999999, but that is no fix.
_KINDS = (state_hypotheses, data_hypotheses, precision_hypotheses, formula_hypotheses, learning_rate_hypotheses)


def hypotheses_of(fault: Fault) -> Iterator[Hypothesis]:
    """Where even the origin is in doubt, it takes a trial to make one of them the root."""
    most = Support.LIKELY if fault.finding.certain else Support.POSSIBLE
    return (dataclasses.replace(one, support=min(one.support, most)) for kind in _KINDS for one in kind(fault))


def choose(hypotheses: Iterable[Hypothesis], trials: Sequence[Trial]) -> tuple[Hypothesis | None, Trial | None]:
    """The first likely one, unless an earlier one was cured, or its own trial failed and a later one was cured."""
    by_key = {trial.key: trial for trial in trials}
    failed: tuple[Hypothesis | None, Trial | None] = None, None
    for one in hypotheses:
        trial = by_key.get(one.experiment.key) if one.experiment else None
        if trial and trial.cured and one.support > Support.CONTRAST:
            return one, trial
        if one.support == Support.LIKELY and failed[0] is None:
            if trial is None:
                return one, None
            failed = one, trial
    return failed


def with_root(fault: Fault) -> Finding:
    """A dump may contradict itself in any way, and the finding is worth having without its root."""
    try:
        return _with_root(fault)
    except (LookupError, ValueError, ArithmeticError) as error:
        return replace(fault.finding, proof=f"What to change could not be worked out ({type(error).__name__}).")


def _with_root(fault: Fault) -> Finding:
    finding = fault.finding
    chosen, trial = choose(hypotheses_of(fault), finding.trials)
    is_proven = trial is not None and trial.cured
    last_of_kinds = {one.kind: one for one in finding.trials if trial is None or one.kind != trial.kind}
    proof = " ".join([_status(fault, chosen, trial), *map(_outcome, last_of_kinds.values())])
    if chosen is None:
        return replace(finding, proof=proof)
    frame = chosen.frame._replace(line=chosen.edit.line) if chosen.frame and chosen.edit else chosen.frame
    root = Root(
        kind=chosen.kind,
        step=fault.clock_step(chosen.step),
        **location_fields(frame),
        code=fault.navigator.recording.sources.code(frame),
        fixed_code=chosen.edit.code if chosen.edit else None,
        explanation=chosen.explanation,
        fix=chosen.fix,
        proven=is_proven,
        ref=str(chosen.ref),
        row=chosen.row,
    )
    return replace(finding, root=root, proof=proof, suggestion=chosen.fix)


def _status(fault: Fault, chosen: Hypothesis | None, trial: Trial | None) -> str:
    if chosen is None:
        return f"The root is not known, so this goes by the op alone. {_how_to_try(fault)}".strip()
    if trial is None:
        how = _how_to_try(fault) if chosen.experiment else ""
        return f"This is inferred from the recording, and was not tried. {how}".strip()
    if not trial.cured:
        return f"Not proven: {trial.condition}, {_failure(trial)}."
    first, last = trial.losses.first_step, trial.losses.first_step + trial.steps - 1
    steps = f"step {last:,} is" if first == last else f"steps {first:,} to {last:,} are"
    steps = "validation is" if fault.finding.stage == "validation" else steps
    loss = "" if trial.loss is None else f" and the loss is {trial.loss:.3g}"
    return f"Proven: {trial.condition}, {steps} finite{loss}."


def _outcome(trial: Trial) -> str:
    outcome = "these steps are finite too, which may only hide the fault"
    return f"{capitalized(trial.condition)}, {outcome if trial.cured else _failure(trial)}."


def _failure(trial: Trial) -> str:
    return "the loss is still far from healthy" if trial.stayed_finite else "it still fails"


def _how_to_try(fault: Fault) -> str:
    replays = fault.navigator.recording.annotations.guard.replays
    if any(replay.was_replayed for replay in replays):
        return ""
    if replays:
        return "To have fixes tried, make the step a function, and wrap it in tfdbg.guard."
    if fault.finding.cell is not None:
        return "To have fixes tried, wrap the step in tfdbg.guard, or give the trainer a tfdbg.GuardCallback."
    if (whole_step := fault.evidence.advice.whole_step) and not _has_whole_step(fault.navigator):
        return f"To have fixes tried, {whole_step}, and run with tfdbg run --guard."
    return "To have fixes tried, run with tfdbg run --guard."


def _has_whole_step(navigator: Navigator) -> bool:
    """Whether one function both takes a gradient and updates the state."""
    ops = navigator.recording.graphs.ops
    updating = {op.graph.nesting()[0] for op in ops if op.kind.variables_written}
    return any(op.graph.nesting()[0] in updating and navigator.wiring.is_backward(op) for op in ops)
