"""Compares two runs: pairs their functions, goes through their steps in order, and sums up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ..diagnosis.explain.names import location_fields
from ..diagnosis.phrases import capitalized
from ..dialects.kinds import Role
from ..store.index.trainings import TrainingTable, latest_trainings
from ..store.jobs.job_recording import JobRecording
from ..store.model.refs import parse_ref
from ..structure.navigator import Navigator
from .breakdowns import Breakdowns
from .computations import Tensor
from .differences import RATE_OR_SETTING, Explainer
from .fineness import notes_on, spell_steps
from .matching import Matching
from .results import Comparison, Difference, LoneOps, Side, Trend
from .rounding import JUMP, Rounding
from .sources import SourceMap
from .spans import Stretch, common_stretches
from .tracks import Track, tracks_of
from .trends import Curves, history_curves, training_curves, trends_of
from .values import EPSILON, Pairs

_LEAST_SHARE = 0.3  # Of their ops, that two functions with different names must have in common.
_SAME_LOSS = 1e-5
_RECORD_AGAIN = "Record both with: tfdbg run --logdir DIR train.py"
_HEADLINES = {
    "input": "The inputs differ",
    "weights": "The first weights differ",
    "random": "The random numbers differ",
    "learning_rate": "The learning rate differs",
    "overflow": "{run} overflows",
    "underflow": "{run} underflows",
    "non_finite": "Only {run} has NaN or Inf",
    "value": "The runs part",
}


class _Outcome(NamedTuple):
    first: Difference | None
    later: Difference | None
    drift: float


def compare_runs(a: Navigator, b: Navigator) -> Comparison:
    """From the navigators of two analysed runs."""
    own_a, own_b = _first_worker(a), _first_worker(b)
    sources = SourceMap(own_a.recording.sources, own_b.recording.sources)
    tracks = tracks_of(own_a), tracks_of(own_b)
    matchings = list(_matched(*tracks, sources))
    stretches = {pairs: list(common_stretches(*pairs.tracks)) for pairs in map(Pairs, matchings) if pairs.all}
    first, later, drift = _walk(stretches)
    stretches = {pairs: own for pairs, own in stretches.items() if pairs.were_compared.any()}

    trainings = [latest_trainings(one.recording.annotations.trainings) for one in (own_a, own_b)]
    # The loss that a run states holds any scale that the user has put on it.
    has_own_scale = any(pairs.was_scaled and not pairs.has_scaler.any() for pairs in stretches)
    curves = [] if has_own_scale else list(training_curves(*trainings))
    curves = curves or [one for item in stretches.items() for one in history_curves(*item)]
    trends = trends_of(curves)
    notes = notes_on(stretches, tracks, drift if first is None else 0)
    if own_a is not a or own_b is not b:
        notes.append("Of a job, only the first worker was compared.")

    same: bool | None
    if first is not None:
        same, summary = False, _headline(first)
    elif any(pairs.were_sized.any() for pairs in stretches):
        same, summary = _without_parting(trends, drift)
    elif any(one.is_loss for one in curves):
        same, summary = _by_losses(curves, trainings, trends)
        notes = ["Only the loss and the trends were compared, as the guard keeps no tensors of healthy steps."]
    else:
        same, summary, notes = None, _why_not(tracks, bool(matchings)), []
    if same:
        trends = tuple(one for one in trends if one.is_loss)
    return Comparison(
        name_a=a.recording.name,
        name_b=b.recording.name,
        same=same,
        summary=summary,
        first=_in_jobs(first, a, b),
        later=_in_jobs(later, a, b),
        trends=trends,
        only_in_a=_lone_ops(matchings, of_a=True),
        only_in_b=_lone_ops(matchings, of_a=False),
        sources=() if same is None else tuple(sources.changes),
        notes=tuple(notes),
    )


def _matched(a: list[Track], b: list[Track], sources: SourceMap) -> Iterator[Matching]:
    """By their names and their order. What is left may have been renamed, or run eagerly in one run."""
    rest_a, rest_b = [one for one in a if one.tensors], list[Track]()
    for track in (one for one in b if one.tensors):
        if namesake := next((one for one in rest_a if (one.name, one.stage) == (track.name, track.stage)), None):
            rest_a.remove(namesake)
            if (matching := Matching(namesake, track, sources)).share:
                yield matching
        else:
            rest_b.append(track)
    for track in rest_b:
        other = next((one for one in rest_a if one.trains == track.trains), None)
        if other and (matching := Matching(other, track, sources)).share >= _LEAST_SHARE:
            rest_a.remove(other)
            yield matching


def _walk(stretches: dict[Pairs, list[Stretch]]) -> _Outcome:
    """After the first difference, only an overflow, an underflow or a NaN still tells something."""

    def moment(item: tuple[Pairs, Stretch]) -> tuple[int, bool, float]:
        track = item[0].matching.b
        return item[1].steps[1], track.scale.is_regular, track.time  # A validation precedes the step of its number.

    judges = {pairs: (Rounding(pairs), Breakdowns(pairs)) for pairs in stretches}
    first, breakdown, drift, reached = None, None, 0.0, 0
    for pairs, stretch in sorted(((pairs, one) for pairs, own in stretches.items() for one in own), key=moment):
        values, (rounding, breakdowns) = pairs.values(stretch), judges[pairs]
        broken = None if breakdown else breakdowns.first(values)
        jumps, rounded = ([], 0.0) if first else rounding.jumps(values, drift)
        explainer = Explainer(pairs, stretch, values, follows_gap=stretch.steps[0] > reached)
        reached = max(reached, stretch.steps[1] + 1)
        if broken:
            breakdown = explainer.of_breakdown(broken)
            # What follows a breakdown may be its effect, unless the step was given it.
            jumps = [index for index in jumps if index < broken.pair or explainer.is_given(index)]
        first = first or (explainer.of_jumps(jumps) if jumps else breakdown)
        lag = float(breakdowns.is_update_skipped(values) and (values.is_bad[0] != values.is_bad[1]).any())
        drift = max(drift, rounded, float(pairs.recast.max(initial=0)), lag)
    return _Outcome(first, None if breakdown is first else breakdown, drift)


def _headline(first: Difference) -> str:
    is_a = not first.a.finite if first.kind != "underflow" else first.a.dtype == "float16" != first.b.dtype
    steps = spell_steps([(first.step or 0, first.last_step or 0)])
    words = "The updates differ" if first.explanation.endswith(RATE_OR_SETTING) else _HEADLINES[first.kind]
    return f"{words.format(run='A' if is_a else 'B')} in {'one of ' * (' to ' in steps)}{steps}."


def _without_parting(trends: Sequence[Trend], drift: float) -> tuple[bool, str]:
    if not drift:
        return True, "Every value that was compared is equal."
    if apart := next((one for one in trends if one.is_loss and one.step is not None), None):
        return False, f"No tensor jumps, but the runs drift, and {apart.subject} is far off from step {apart.step:,}."
    return True, "The runs differ by no more than rounding explains."


def _by_losses(
    curves: Sequence[Curves], trainings: Sequence[Sequence[TrainingTable]], trends: Sequence[Trend]
) -> tuple[bool, str]:
    dtypes = [{signal.dtype for table in tables for signal in table.record.signals} for tables in trainings]
    room = JUMP * max([_SAME_LOSS, *(EPSILON.get(dtype, 0) for dtype in dtypes[0] ^ dtypes[1])])
    drift = 0.0
    for subject, _, a, b in (one for one in curves if one.is_loss):
        rows = min(len(a.values), len(b.values))
        if not np.array_equal(a.last_steps[: rows - 1], b.last_steps[: rows - 1]):  # They are merged differently.
            drift = 1.0
            continue
        for row in np.flatnonzero(a.last_steps[:rows] == b.last_steps[:rows]).tolist():
            x, y = a.values[row], b.values[row]
            gap = float(np.isnan(x) != np.isnan(y)) or float(np.nan_to_num(abs(x - y) / (max(abs(x), abs(y)) or 1)))
            if gap > max(room, JUMP * drift):
                steps = spell_steps([(int(b.first_steps[row]), int(b.last_steps[row]))])
                return False, f"{capitalized(subject)} differs from {steps} on: {x:.5g} in A, and {y:.5g} in B."
            drift = max(drift, gap)
    return _without_parting(trends, drift)


def _why_not(tracks: Sequence[list[Track]], is_matched: bool) -> str:
    for name, own in zip("AB", tracks, strict=True):
        rows = [row for track in own for row in track.rows.values()]
        if not any(row.is_seen.any() for row in rows):
            return f"{name} holds no values of tensors. {_RECORD_AGAIN}"
        if all(np.isnan(row.peaks).all() for row in rows):
            return f"{name} tells only whether its tensors are finite, and not how large they are. {_RECORD_AGAIN}"
    if is_matched:
        return f"The runs have kept no tensor of the same step. {_RECORD_AGAIN}"
    return "The runs have no function in common. They seem to be of different programs."


def _lone_ops(matchings: Sequence[Matching], *, of_a: bool) -> tuple[LoneOps, ...]:
    counts: Counter[LoneOps] = Counter()
    for matching in matchings:  # Training and validation run the same ops, so they are not added up.
        counts |= Counter(map(_one_op, matching.lone_ops(of_a=of_a)))
    return tuple(replace(ops, count=count) for ops, count in counts.items())


def _one_op(tensor: Tensor) -> LoneOps:
    ops = LoneOps(op_type=tensor.type, count=1, **location_fields(tensor.stack.user_frame))
    is_cast = tensor.kind.role is Role.CAST
    return replace(ops, purpose="loss_scaling" if tensor.stack.scales_loss else "cast" if is_cast else None)


def _first_worker(navigator: Navigator) -> Navigator:
    recording = navigator.recording
    return Navigator(recording.workers[0].recording) if isinstance(recording, JobRecording) else navigator


def _in_jobs(difference: Difference | None, a: Navigator, b: Navigator) -> Difference | None:
    """With refs that hold in the whole job."""

    def merged(side: Side, navigator: Navigator) -> Side:
        ref, job = parse_ref(side.ref), navigator.recording
        return replace(side, ref=str(job.merged(0, ref))) if ref and isinstance(job, JobRecording) else side

    return difference and replace(difference, a=merged(difference.a, a), b=merged(difference.b, b))
