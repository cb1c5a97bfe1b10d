"""Says how fine a comparison was."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..diagnosis.phrases import counted, joined
from .rounding import JUMP
from .spans import Stretch
from .tracks import Span, Track
from .values import Pairs

_RANGES_SPOKEN = 4


def notes_on(stretches: Mapping[Pairs, Sequence[Stretch]], tracks: Sequence[list[Track]], drift: float) -> list[str]:
    """`drift` is the largest difference that was put down to rounding."""
    if not stretches:
        return []
    trainings = {pairs: own for pairs, own in stretches.items() if pairs.matching.b.trains} or stretches
    spans = [one.steps if one.own[0] != one.own[1] else one.steps[:1] * 2 for own in trainings.values() for one in own]
    exact, merged = ([span for span in spans if (span[0] == span[1]) is is_exact] for is_exact in (True, False))
    ways = [f"{spell_steps(exact)}{' one by one' * (len(set(exact)) > 1)}"] * bool(exact)
    if merged:
        ways.append(f"{spell_steps(merged)} in groups of up to {max(last - first + 1 for first, last in merged):,}")
    count = sum(
        len({pair[1] for pair, done in zip(one.all, one.were_compared, strict=True) if done}) for one in stretches
    )
    measure = "largest magnitudes" if any(pairs.were_sized.any() for pairs in stretches) else "finiteness"
    notes = [f"It compared the {measure} of {counted(count, 'tensor')}, not their elements, in {', and '.join(ways)}."]
    ends = [max((_last_step(track) for track in own if track.trains), default=-1) for own in tracks]
    if ends[0] != ends[1] and min(ends) >= 0:
        notes.append(f"A ends with step {ends[0]:,}, and B with step {ends[1]:,}.")
    if any(map(_has_few_probes, trainings)):
        notes.append("A large function has probes only on its batch, its layers' products, its loss and its variables.")
    if any(count > 1 for pairs in stretches for count in pairs.matching.b.pooled.values()):
        notes.append("After the first step, eager ops that one line runs several times were compared as one.")
    if resolution := max(track.resolution for own in tracks for track in own):
        notes.append(f"A pack has rounded magnitudes, so differences of up to {resolution:.0%} do not show.")
    if any(pairs.was_scaled for pairs in stretches):
        notes.append("Gradients were compared without the loss scale.")
    if drift * JUMP >= 1:
        notes.append(
            "Rounding errors grew until they could hide a small change. From then on, only the inputs, the learning "
            "rate, overflows, underflows and the loss's trend counted."
        )
    for name, own, side in zip("AB", tracks, (0, 1), strict=True):
        done = {pairs.tracks[side] for pairs in stretches}
        if left := [track for track in own if track not in done and any(one.uses_variables for one in track.tensors)]:
            notes.append(
                f"{name} ran {joined(list(dict.fromkeys(one.name for one in left)))} in a way that had no match."
            )
    return notes


def spell_steps(spans: Iterable[Span]) -> str:
    """Such as "steps 0 to 63 and 120"."""
    ranges: list[list[int]] = []
    for first, last in sorted(spans):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1][1] = max(ranges[-1][1], last)
        else:
            ranges.append([first, last])
    words = [f"{first:,}" if first == last else f"{first:,} to {last:,}" for first, last in ranges]
    if len(words) > _RANGES_SPOKEN:
        words[_RANGES_SPOKEN - 1 :] = [f"others up to {ranges[-1][1]:,}"]
    return f"step{'s' * (ranges[0][0] != ranges[-1][1])} {joined(words)}"


def _last_step(track: Track) -> int:
    return track.training_steps((0, max(last for _, last in track.rows)))[1] if track.rows else -1


def _has_few_probes(pairs: Pairs) -> bool:
    products = [one for track in pairs.tracks for one in track.tensors if one.kind.is_linear_map]
    return any(one.dtype is None for one in products)
