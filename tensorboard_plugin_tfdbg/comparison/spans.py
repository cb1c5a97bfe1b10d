"""The finest stretches of steps for which two tracks both have values. Each has merged its steps in its own way."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .tracks import Row, Span, Track


class Stretch(NamedTuple):
    own: Span
    steps: Span  # On the training clock.
    a: Row
    b: Row


def common_stretches(a: Track, b: Track) -> Iterator[Stretch]:
    """In the order of their ends."""
    spans_a, spans_b, done = sorted(a.rows), sorted(b.rows), -1
    for span in sorted({*spans_a, *spans_b}, key=lambda span: (span[1], -span[0])):
        if span[1] > done and (row_a := _row(a, spans_a, span)) and (row_b := _row(b, spans_b, span)):
            steps_a, steps = a.training_steps(span), b.training_steps(span)
            # Two validations are alike only after the same amount of training.
            if steps[0] >= 0 and (b.scale.is_regular or steps == steps_a):
                done = span[1]
                yield Stretch(span, steps, row_a, row_b)


def _row(track: Track, spans: list[Span], span: Span) -> Row | None:
    """None unless some of its rows add up to just these steps."""
    if span in track.rows:
        return track.rows[span]
    parts, step = list[Span](), span[0]
    while step <= span[1]:
        index = bisect.bisect_left(spans, (step, step))
        if index == len(spans) or spans[index][1] > span[1]:
            return None
        # Steps between two rows belong to another trace of the function, unless a longer row has them.
        if spans[index][0] > step and (not parts or any(last >= step for _, last in spans[:index])):
            return None
        parts.append(spans[index])
        step = spans[index][1] + 1
    peaks, is_bad, is_seen, _ = zip(*(track.rows[part] for part in parts), strict=True)
    return Row(np.fmax.reduce(peaks), np.any(is_bad, axis=0), np.any(is_seen, axis=0))
