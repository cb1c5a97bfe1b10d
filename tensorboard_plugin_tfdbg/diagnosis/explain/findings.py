"""Writes up the ledger: one finding per origin, the harmful ones first."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import msgspec
import numpy as np

from ...dialects.dialect import Dialect
from ...formats.progress_records import Position
from ...store.model.refs import TraceRef
from ...structure.clock import Clock
from ...structure.navigator import Navigator
from ..phrases import capitalized
from ..propagation.ledger import Doubt, Ledger, OriginKind, Outcome, Taint, Tally
from ..propagation.outcomes import Fate
from ..results import Finding
from ..stored_diagnoses import stored_finding
from .causes import rule_for
from .caveats import PAUSED, Caveats
from .consequences import Writes, harm_done, spoils_weights, why_harmless
from .evidence import Evidence
from .evidence_gathering import gather_evidence
from .names import location_fields, variable_names
from .origins import PlacedOrigin
from .paths import describe_path

MAX_FINDINGS = 100  # Of the harmful ones, and again of the harmless ones.
# Dynamic loss scaling halves the scale after each skip, so it needs a few. No scale cures a pole.
_SKIPS_TOLERATED = 10
_SKIPS_TOLERATED_AT_A_POLE = 2
PHASES = ("input", "forward", "backward", "update", None)
_OVERFLOWS = ("divergence", "overflow", "half_precision_overflow", "exp_overflow")
_DOUBTS = {
    Doubt.ARGUMENT: "An input came straight from Python, which {framework} does not record, so it may have been bad "
    "already. Pass it through {check_numerics} to be sure.",
    Doubt.INFERRED_INPUT: "{framework} does not record values that come straight from Python; this is inferred from "
    "the first op that took one, which could also have overflowed. Check the value with np.isfinite to be sure.",
    Doubt.NESTED: "{framework} does not record what is passed to and from a nested {compiled_function}. Record again "
    "without the inner {compiling_decorator} to be sure.",
    Doubt.UNTRACED: "An op on the way has no recorded values. {record_every_op}",
    Doubt.MISSING: "The records of this op's inputs are not in the dump. {record_earlier_ops}",
    Doubt.OPAQUE: "Nothing is recorded inside this function or its gradient. {record_inside_function}",
}
_CHECK_INPUTS = "Pass this op's inputs through {check_numerics}, or record with the function run eagerly."
_CUT_OFF = "The dump does not show where the value went. Record again, and let the program exit normally, to be sure."


# What the findings were written from, by `grounds_key`.
Grounds = dict[Hashable, tuple[PlacedOrigin, Evidence]]


def grounds_key(finding: Finding) -> Hashable:
    return finding.ref, finding.op_name, finding.cause


@dataclass
class _Draft:
    """A finding, while its repeats are gathered."""

    finding: Finding
    placed: PlacedOrigin
    model_id: int | None
    writes: Writes


def write_findings(
    navigator: Navigator, ledger: Ledger, caveats: Caveats, grounds: Grounds
) -> tuple[list[Finding], list[str]]:
    """The findings, and a note if there were too many to list. It adds to `grounds`."""
    tallies = list(ledger.tallies.values())
    harmful = sorted((tally for tally in tallies if tally.first_harm), key=lambda tally: _harm(tally).taint.origin.time)
    harmless = [tally for tally in tallies if not tally.first_harm]
    origins = [PlacedOrigin(navigator, tally, _harm(tally)) for tally in harmful[:MAX_FINDINGS]]
    origins += filter(None, [_endless_skipping(navigator, ledger)])
    origins.sort(key=lambda placed: _rank(navigator, placed))
    origins += [PlacedOrigin(navigator, tally, _harmless_outcome(tally)) for tally in harmless[:MAX_FINDINGS]]

    clock, drafts = Clock(navigator), dict[Hashable, _Draft]()
    blamed: dict[Hashable, Hashable] = {}  # The latest harmful finding of each op.
    diverged: dict[int | None, Hashable] = {}  # By model.
    for placed in origins:
        position, model_id = clock.position(placed.first_moment, (value.ref for value in placed.values))
        evidence = gather_evidence(navigator, placed, position.stage)
        finding = _finding(navigator, placed, evidence, caveats, position)
        op = op_key(navigator.recording.dialect, finding)
        if model_id is None and (op, None) not in drafts:  # It most likely belongs with the model that ran last.
            model_id = ledger.model_at(navigator.time(placed.first_moment))
        key: Hashable
        if finding.harmful:
            key = blamed[op] = op, model_id
            grounds.setdefault(grounds_key(finding), (placed, evidence))
            if finding.cause in _OVERFLOWS and model_id in diverged:  # One divergence overflows many ops.
                key = diverged[model_id]
            elif finding.cause == "divergence" or (finding.cause in _OVERFLOWS and evidence.loop_growth):
                diverged[model_id] = key
        else:
            key = blamed.get(op, (op, False, finding.phase))
        if key not in drafts:
            drafts[key] = _Draft(finding, placed, model_id, dict(placed.tally.variables))
        elif finding.harmful == drafts[key].finding.harmful:
            drafts[key].finding = _merged(drafts[key].finding, finding)
            drafts[key].writes = placed.tally.variables | drafts[key].writes
    left_out = max(0, len(harmful) - MAX_FINDINGS) + max(0, len(harmless) - MAX_FINDINGS)
    notes = (
        [f"{left_out:,} later origins are not listed; the limit is {MAX_FINDINGS} of each kind."] if left_out else []
    )
    return list(_finished(navigator, list(drafts.values()), caveats)), notes


def _finished(navigator: Navigator, drafts: list[_Draft], caveats: Caveats) -> Iterator[Finding]:
    """With the findings that a full dump has kept without their events, each in its place in time."""
    kept = navigator.recording.annotations.progress.kept_findings
    pending = [(record.time, one) for record in kept if (one := stored_finding(record.finding))][:MAX_FINDINGS]
    spoiled = {one.model_id for one in drafts if one.finding.harmful and spoils_weights(navigator, one.writes)}
    for draft in drafts:
        finding, time = draft.finding, draft.placed.origin.time
        if finding.harmful and any(draft.model_id in record.model_ids and record.time < time for record in kept):
            continue  # It is what followed from one of those.
        while pending and (pending[0][0] < time or not finding.harmful):
            yield pending.pop(0)[1]
        if draft.placed.skipped_steps:
            text = f"The last {draft.placed.skipped_steps:,} updates were all skipped because of it"
            text += ", so the model has stopped learning."
        elif finding.harmful:
            is_fine = draft.model_id not in spoiled and finding.certain and not caveats.blind
            text = harm_done(navigator, draft.placed, draft.writes, weights_are_fine=is_fine)
        else:
            text = why_harmless(navigator, draft.placed)
        yield msgspec.structs.replace(finding, consequence=text)
    yield from (finding for _, finding in pending)


def op_key(dialect: Dialect, finding: Finding) -> Hashable:
    """Replicas, retraces and unrolled loops repeat an op under other names."""
    return finding.op_type, finding.file, finding.line, dialect.naming.unnumbered(finding.op_name or "")


def _harm(tally: Tally) -> Outcome:
    """Of the ways in which its first harmful value did harm, the most direct."""
    assert tally.first_harm is not None
    ways = [tally.outcomes.get((fate, backward)) for backward in (False, True) for fate in (Fate.RESULT, Fate.VARIABLE)]
    return next((way for way in ways if way and way.taint.origin is tally.first_harm.taint.origin), tally.first_harm)


def _harmless_outcome(tally: Tally) -> Outcome:
    unused = Outcome(Fate.UNUSED, Taint(tally.first, False, None), None)
    preferred = (Fate.SKIPPED, Fate.ABSORBED, Fate.VARIABLE, Fate.RESULT, Fate.UNUSED)
    ways = (tally.outcomes.get((fate, backward)) for fate in preferred for backward in (False, True))
    return next(filter(None, ways), unused)


def _rank(navigator: Navigator, placed: PlacedOrigin) -> tuple[float, int, bool, float]:
    """Within one call, a value that had been harmless before is the less likely culprit."""
    origin = placed.origin
    return origin.time, PHASES.index(placed.phase), origin is not placed.tally.first, navigator.time(origin.value.ref)


def _endless_skipping(navigator: Navigator, ledger: Ledger) -> PlacedOrigin | None:
    """Skipped updates are harmless only if they stop."""
    skips = ledger.skips
    if skips is None or skips.last.at is None or ledger.tallies[skips.last.taint.origin.key].first_harm:
        return None
    if navigator.last_step_like(skips.last.at) > skips.last_step + 1:
        return None
    key, count = skips.last.taint.origin.key, skips.last_step - skips.first_step + 1
    outcome = skips.first if skips.first.taint.origin.key == key else skips.last
    placed = PlacedOrigin(navigator, ledger.tallies[key], outcome, skipped_steps=count)
    tolerated = _SKIPS_TOLERATED_AT_A_POLE if gather_evidence(navigator, placed, None).steep else _SKIPS_TOLERATED
    return placed if count > tolerated else None


def _finding(
    navigator: Navigator, placed: PlacedOrigin, evidence: Evidence, caveats: Caveats, position: Position
) -> Finding:
    """Its consequence is told once its repeats are known."""
    rule, frame, doubt = rule_for(evidence), placed.frame, caveats.doubt or _doubt(navigator, placed)
    advice = evidence.advice
    suggestion = advice.fill(_CHECK_INPUTS) if placed.has_few_probes else rule.suggest(advice, evidence.dtype)
    return Finding(
        harmful=placed.harmful,
        certain=doubt is None,
        step=navigator.step(placed.first_moment),
        phase=placed.phase,
        op_type=placed.op_type,
        op_name=placed.op_name,
        **location_fields(frame),
        code=navigator.recording.sources.code(frame),
        cause=rule.cause,
        explanation=rule.explain(evidence),
        consequence="",
        suggestion=suggestion if placed.harmful else None,
        doubt=doubt,
        count=placed.tally.harm_count or _occurrences(navigator, placed),
        last_step=navigator.step(placed.last_moment),
        variables=variable_names(navigator, placed.tally.variables),
        ref=str(placed.ref),
        path=describe_path(navigator, placed.values, placed.outcome, placed.forward),
        growth=evidence.growth if rule.cause == "divergence" else None,
        loop_iteration=navigator.iteration(placed.ref),
        **msgspec.structs.asdict(position),
    )


def _doubt(navigator: Navigator, placed: PlacedOrigin) -> str | None:
    origin, recording = placed.origin, navigator.recording
    if origin.kind == OriginKind.RECEIVED:
        return "The op that made it is not in this worker's dump."
    if placed.has_few_probes:
        return "The ops just before it have no recorded values."
    if origin.doubt or (placed.harmful and placed.outcome.fate == Fate.CUT_OFF):
        doubt = capitalized(recording.dialect.advice.fill(_DOUBTS[origin.doubt])) if origin.doubt else _CUT_OFF
        return PAUSED if recording.annotations.paused else doubt  # What is missing may be yet to come.
    if placed.made_in_gradient and placed.forward is None and not placed.is_in_custom_gradient:
        return "The forward op of this gradient could not be found in the dump."
    return None


def _occurrences(navigator: Navigator, placed: PlacedOrigin) -> int:
    made_at, traces = placed.origin.value.ref, navigator.recording.traces
    if placed.in_dataset and isinstance(made_at, TraceRef):
        return int(np.count_nonzero(traces.site[traces.alerts] == traces.site[made_at.index]))
    return placed.tally.count


def _merged(first: Finding, other: Finding) -> Finding:
    """`other` is a repeat of `first`, or the gradient of an op that had already failed, or part of one divergence."""
    repeats = (other.phase, other.op_type) == (first.phase, first.op_type)
    last_steps = [step for step in (first.last_step, other.last_step if repeats else None) if step is not None]
    variables = tuple(dict.fromkeys(first.variables + other.variables))
    return msgspec.structs.replace(
        first,
        count=first.count + other.count * repeats,
        last_step=max(last_steps, default=None),
        variables=variables,
    )
