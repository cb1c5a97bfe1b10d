"""Writes up the ledger: one finding per origin, the harmful ones first."""

from __future__ import annotations

import re
from collections.abc import Hashable

import msgspec
import numpy as np

from ..store.refs import TraceRef
from . import op_kinds
from .causes import rule_for
from .endings import Fate
from .ledger import Doubt, Ledger, Origin, Outcome, Taint, Tally
from .limits import Limits
from .names import short_place, variable_names
from .navigator import Navigator
from .origins import PlacedOrigin
from .paths import describe_path
from .results import Finding

MAX_FINDINGS = 100  # Of the harmful ones, and again of the harmless ones.
# Dynamic loss scaling halves the scale after each skip, so it needs a few. No scale cures a pole.
_SKIPS_TOLERATED = 10
_SKIPS_TOLERATED_AT_A_POLE = 2
PHASES = ("input", "forward", "backward", "update", None)
_DOUBTS = {
    Doubt.ARGUMENT: "An input came straight from Python, which TensorFlow does not record, so it may have been bad "
    "already. Pass it through tf.debugging.check_numerics to be sure.",
    Doubt.INFERRED_INPUT: "TensorFlow does not record values that come straight from Python; this is inferred from the "
    "first op that took one, which could also have overflowed. Check the value with np.isfinite to be sure.",
    Doubt.NESTED: "TensorFlow does not record what is passed to and from a nested tf.function. Record again without "
    "the inner @tf.function to be sure.",
    Doubt.UNTRACED: "An op on the way has no recorded values. Record without op_regex and tensor_dtypes to be sure.",
    Doubt.MISSING: "The records of this op's inputs are not in the dump. Record the whole run, with "
    "circular_buffer_size=-1, to be sure.",
    Doubt.OPAQUE: "Nothing is recorded inside this function or its gradient. Enable dumping before its first call, and "
    "take gradients inside the tf.function or with tf.config.run_functions_eagerly(True), to be sure.",
}
_CUT_OFF = "The dump does not show where the value went. Record again, and let the program exit normally, to be sure."


def write_findings(navigator: Navigator, ledger: Ledger, limits: Limits) -> tuple[list[Finding], list[str]]:
    """The findings, and a note if there were too many to list."""
    tallies = list(ledger.tallies.values())
    harmful = sorted((tally for tally in tallies if tally.first_harm), key=lambda tally: _harm(tally).taint.birth.time)
    harmless = [tally for tally in tallies if not tally.first_harm]
    placed = [PlacedOrigin(navigator, tally, _harm(tally)) for tally in harmful[:MAX_FINDINGS]]
    endless = _endless_skipping(navigator, ledger)
    placed += [endless] if endless else []
    placed.sort(key=lambda origin: _urgency(navigator, origin))
    placed += [PlacedOrigin(navigator, tally, _ending(tally)) for tally in harmless[:MAX_FINDINGS]]

    findings: dict[Hashable, Finding] = {}
    origins: dict[Hashable, PlacedOrigin] = {}
    blamed: dict[Hashable, Hashable] = {}  # The harmful finding of each op.
    for origin in placed:
        skipped = ledger.skips.last_step - ledger.skips.first_step + 1 if origin is endless and ledger.skips else 0
        finding = _finding(navigator, origin, limits, skipped)
        op = likeness(finding)
        key = blamed.get(op, (op, finding.harmful, finding.phase))
        if finding.harmful:
            blamed[op] = key
        if key not in findings:
            findings[key], origins[key] = finding, origin
        elif finding.harmful == findings[key].harmful:
            findings[key] = _merged(findings[key], finding, origins[key])
    left_out = max(0, len(harmful) - MAX_FINDINGS) + max(0, len(harmless) - MAX_FINDINGS)
    notes = (
        [f"{left_out:,} later origins are not listed; the limit is {MAX_FINDINGS} of each kind."] if left_out else []
    )
    return list(findings.values()), notes


def likeness(finding: Finding) -> Hashable:
    """Replicas, retraces and unrolled loops repeat an op under other names."""
    name = re.sub(r"(^|/)replica_\d+/|_\d+$", r"\1", finding.op_name or "").lstrip("/")
    return finding.op_type, finding.file, finding.line, name


def _harm(tally: Tally) -> Outcome:
    """Of the ways in which its first harmful value did harm, the most direct."""
    assert tally.first_harm is not None
    ways = [tally.outcomes.get((fate, backward)) for backward in (False, True) for fate in (Fate.RESULT, Fate.VARIABLE)]
    return next((way for way in ways if way and way.taint.birth is tally.first_harm.taint.birth), tally.first_harm)


def _ending(tally: Tally) -> Outcome:
    unused = Outcome(Fate.UNUSED, Taint(tally.first, False, None), None)
    preferred = (Fate.SKIPPED, Fate.ABSORBED, Fate.VARIABLE, Fate.RESULT, Fate.UNUSED)
    ways = (tally.outcomes.get((fate, backward)) for fate in preferred for backward in (False, True))
    return next(filter(None, ways), unused)


def _urgency(navigator: Navigator, origin: PlacedOrigin) -> tuple[float, int, bool, float]:
    """Within one call, a value that had been harmless before is the less likely culprit."""
    birth = origin.birth
    return birth.time, PHASES.index(origin.phase), birth is not origin.tally.first, navigator.time(birth.value.ref)


def _endless_skipping(navigator: Navigator, ledger: Ledger) -> PlacedOrigin | None:
    """Skipped updates are harmless only if they stop."""
    skips = ledger.skips
    if skips is None or skips.last.at is None or ledger.tallies[skips.last.taint.birth.key].first_harm:
        return None
    if navigator.last_step_like(skips.last.at) > skips.last_step + 1:
        return None
    key = skips.last.taint.birth.key
    origin = PlacedOrigin(
        navigator, ledger.tallies[key], skips.first if skips.first.taint.birth.key == key else skips.last
    )
    tolerated = _SKIPS_TOLERATED_AT_A_POLE if origin.evidence(0).steep else _SKIPS_TOLERATED
    return origin if skips.last_step - skips.first_step >= tolerated else None


def _finding(navigator: Navigator, origin: PlacedOrigin, limits: Limits, skipped_steps: int) -> Finding:
    tally, birth, outcome = origin.tally, origin.birth, origin.outcome
    harmful = tally.first_harm is not None or skipped_steps > 0
    evidence = origin.evidence(skipped_steps)
    rule = rule_for(evidence)
    doubt = _DOUBTS[birth.doubt] if birth.doubt else _CUT_OFF if harmful and outcome.fate == Fate.CUT_OFF else None
    if origin.born_in_gradient and origin.forward is None:
        doubt = doubt or "The forward op of this gradient could not be found in the dump."
    if birth.origin == Origin.RECEIVED:
        doubt = "The op that made it is not in this worker's dump."
    doubt = limits.doubt or doubt
    variables = variable_names(navigator, tally.variables)
    frame = origin.frame
    last = tally.last_harm or Outcome(outcome.fate, Taint(tally.last, False, None), None)
    first = outcome if harmful or birth is tally.first else last._replace(taint=Taint(tally.first, False, None))
    return Finding(
        harmful=harmful,
        certain=doubt is None,
        step=origin.step_of(first),
        phase=origin.phase,
        op_type=origin.op_type,
        op_name=origin.op_name,
        file=frame.source.path if frame and frame.source else None,
        line=frame.line if frame else None,
        code=navigator.recording.sources.code(frame),
        cause=rule.cause,
        explanation=rule.explain(evidence),
        consequence=_harm_done(origin, variables, skipped_steps) if harmful else _why_harmless(navigator, origin),
        suggestion=rule.suggestion if harmful else None,
        doubt=doubt,
        count=tally.harm_count or _occurrences(navigator, origin),
        last_step=origin.step_of(last),
        variables=variables,
        ref=str(origin.ref),
        path=describe_path(navigator, origin.values, outcome, origin.forward),
        growth=evidence.growth if rule.cause == "divergence" else None,
    )


def _occurrences(navigator: Navigator, origin: PlacedOrigin) -> int:
    born, traces = origin.birth.value.ref, navigator.recording.traces
    if origin.in_dataset and isinstance(born, TraceRef):
        return int(np.count_nonzero(traces.site[traces.alerts] == traces.site[born.index]))
    return origin.tally.count


def _merged(first: Finding, other: Finding, origin: PlacedOrigin) -> Finding:
    """`other` is a repeat of `first`, or the gradient of an op that had already failed going forward."""
    repeats = other.phase == first.phase
    last_steps = [step for step in (first.last_step, other.last_step if repeats else None) if step is not None]
    variables = tuple(dict.fromkeys(first.variables + other.variables))
    return msgspec.structs.replace(
        first,
        count=first.count + other.count * repeats,
        last_step=max(last_steps, default=None),
        variables=variables,
        consequence=_harm_done(origin, variables) if variables != first.variables else first.consequence,
    )


def _harm_done(origin: PlacedOrigin, variables: tuple[str, ...], skipped_steps: int = 0) -> str:
    if skipped_steps:
        return f"The last {skipped_steps:,} updates were all skipped because of it, so the model has stopped learning."
    reached = ["the step's result"] * any(fate == Fate.RESULT for fate, _ in origin.tally.outcomes)
    if variables:
        reached.append(f"the variable {variables[0]}" if len(variables) == 1 else f"{len(variables):,} variables")
    if not reached:
        return "The records end before it can be seen where the value went."
    became = f"became NaN in {origin.becomes_nan_in}, then " if origin.becomes_nan_in else ""
    return f"It {became}reached {' and '.join(reached)}."


def _why_harmless(navigator: Navigator, origin: PlacedOrigin) -> str:
    fate, at = origin.outcome.fate, origin.outcome.at
    if fate == Fate.SKIPPED:
        return "A check caught it and the update was skipped, as loss scaling does."
    if fate == Fate.ABSORBED and at is not None:
        op_type, place = navigator.op_type(at) or "", short_place(navigator, at)
        subject = ("tf.where" if op_type in op_kinds.SELECTS else op_type) + (f" at {place}" if place else "")
        return f"{subject} {'discards it' if op_kinds.only_copies(op_type) else 'turns it into a finite value'}."
    if origin.birth.origin == Origin.CONSTANT:
        return "That is no harm in itself."
    if origin.in_dataset:
        return "No step received it."
    return "It reaches neither a result nor a variable."
