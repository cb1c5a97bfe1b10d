"""Reads the history of magnitudes: whether an overflow was long in coming."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ...dialects.ops import Op
from ...formats.health import INF
from ...formats.side_file import Watched
from ...formats.tensors import LARGEST
from ...store.index.magnitudes import History, first_of_each_series
from ...store.model.refs import ExecutionRef
from ...structure.identity import eager_identity
from ...structure.navigator import Navigator, Value
from ..results import Growth
from .names import location_fields
from .tracked_tensors import kind_of, magnitude, named, op_of, op_type_of, shown_stack, stack_of

# Sizes are in bits, that is log2 of the largest absolute value.
_LOOK_BACK = 4  # Rows. A diverging value may dip for a step or two.
_USUAL_ROWS = 16
_FEWEST_RISES = 2
_LEAST_RISE = 3.0
_SHARE_OF_HEADROOM = 0.25  # Less than this, and it was a jump that overflowed.
_SHARE_FOR_ANCESTORS = _SHARE_OF_HEADROOM / 4  # The square of a product rises four times as far as its factors.
_SHARE_OF_RISE = 0.2  # Of the overflowing tensor's, for another to count as part of the same growth.
_EXPONENT_RISE = 6.0
_LEAP = 3.0
_ANCESTORS_SEARCHED, _MOST_UPSTREAM = 256, 20_000


class _Climb(NamedTuple):
    column: int
    step: int  # The last before it rose.
    rows: int
    before: float
    after: float

    @property
    def rise(self) -> float:
        return self.after - self.before


def growth_before(navigator: Navigator, first_bad: Value, inputs: Sequence[Value | None], flags: int) -> Growth | None:
    """Where it began, if the op that made this value had been growing for some steps, or its inputs had."""
    records, step = navigator.recording.annotations.magnitudes, navigator.step(first_bad.ref)
    kind = navigator.kind(first_bad.ref)
    has_overflowed = kind.formula.family in (Family.EXP, Family.POWER, Family.PRODUCT) and flags & INF
    if not records or step is None or (kind.is_risky and not has_overflowed):
        return None
    # An exponential grows fast from an input that hardly does, and has a better fix of its own.
    is_exponential = kind.formula.family is Family.EXP
    suspects = [_key(navigator, value) for value in ([*inputs] if is_exponential else [first_bad, *inputs]) if value]
    time = navigator.time(first_bad.ref)
    for history in map(_evened, first_of_each_series(record for record in records if record.time >= time)):
        rows = int((history.last_steps < step).sum())
        columns = _columns(navigator, history, rows, suspects)
        climbs = [climb for column in columns if (climb := _climb(history, column, rows))]
        for climb in sorted(climbs, key=lambda climb: -climb.rise):
            dtypes = [history.tensors[column].dtype for column in columns]
            headroom = math.log2(min(LARGEST.get(dtype, math.inf) for dtype in dtypes)) - climb.before
            is_own = _key_of_tracked(navigator, history.tensors[climb.column]) in suspects
            share = _SHARE_OF_HEADROOM if is_own else _SHARE_FOR_ANCESTORS
            if climb.rise >= (_EXPONENT_RISE if is_exponential else share * headroom):
                rise = climb.rise if is_own else max(climb.rise, _SHARE_OF_HEADROOM * headroom)
                return _beginning(navigator, history, rows, climb, rise, _causes(navigator, history, suspects))
        if columns and (leap := _leap(navigator, history, step, _causes(navigator, history, suspects))):
            return _described(navigator, history, leap)
    return None


def _evened(history: History) -> History:
    """With its first steps merged like those after them. The largest of many steps would seem a rise after one."""
    widths = history.last_steps - history.first_steps + 1
    count = int((widths > 1).argmax())
    starts = np.append(np.arange(0, count, max(1, widths[count])), np.arange(count, len(widths)))
    merged = np.maximum.reduceat(history.last_steps, starts), np.fmax.reduceat(history.log2_peaks, starts)
    bad_steps = np.add.reduceat(history.bad_steps, starts)
    return History(history.time, history.tensors, history.first_steps[starts], *merged, bad_steps)


def _causes(navigator: Navigator, history: History, suspects: list[object]) -> list[int]:
    """The columns that can have begun it. A counter or a metric's sum grows too, but the op does not depend on it."""
    found = [op for op in suspects if isinstance(op, Op)]
    upstream = set(found)
    for op in found:
        parents = {one.op for _, producers in navigator.dataflow.of_inputs(op, 0) for one in producers}
        found += [parent for parent in parents - upstream if parent is not None and len(found) < _MOST_UPSTREAM]
        upstream.update(filter(None, parents))
    stacks = ((column, tensor, stack_of(navigator, tensor)) for column, tensor in enumerate(history.tensors))
    return [
        column
        for column, tensor, stack in stacks
        if not (stack.in_metric or stack.in_optimizer) and (not tensor.graph_id or op_of(navigator, tensor) in upstream)
    ]


def _leap(navigator: Navigator, history: History, step: int, columns: list[int]) -> _Climb | None:
    """Of a weight, within a step or two. It is read before anything overflows, so the failing step counts too."""
    rows, leaps = int((history.last_steps <= step).sum()), []
    for column in (one for one in columns if kind_of(navigator, history.tensors[one]).role is Role.READ):
        bits = np.nan_to_num(history.log2_peaks[:rows, column], nan=0, neginf=0).clip(min=0)
        usual = float(bits[:-1][-_USUAL_ROWS:].min(initial=math.inf))
        if rows and bits[-1] >= usual + _LEAP:
            last = int(np.flatnonzero(bits <= usual + 1)[-1])
            before = float(np.nan_to_num(history.log2_peaks[last, column], nan=-math.inf, neginf=-math.inf))
            leaps.append(_Climb(column, int(history.last_steps[last]), rows - 1 - last, before, float(bits[-1])))
    return min(leaps, key=lambda leap: (leap.step, leap.before == -math.inf, -leap.after), default=None)


def _columns(navigator: Navigator, history: History, rows: int, suspects: list[object]) -> list[int]:
    """Theirs. A large function keeps the history of some tensors only, so it may take their nearest ancestors' too."""
    keys = [_key_of_tracked(navigator, tensor) for tensor in history.tensors]
    is_known = np.isfinite(history.log2_peaks[:rows]).sum(axis=0) > _FEWEST_RISES
    known, wanted = {key for key, has in zip(keys, is_known, strict=True) if has}, set(suspects)
    has_few_probes = known and known.isdisjoint(suspects[:1])
    pending = [op for op in suspects if isinstance(op, Op) and op not in known] if has_few_probes else []
    for op in pending:
        for parent in (one.op for _, found in navigator.dataflow.of_inputs(op, 0) for one in found):
            if parent is not None and parent not in wanted and len(wanted) < _ANCESTORS_SEARCHED:
                wanted.add(parent)
                pending += [parent] * (parent not in known)
    return [column for column, key in enumerate(keys) if key in wanted]


def _climb(history: History, column: int, rows: int) -> _Climb | None:
    """The rise with which a tensor's history ends."""
    known = np.flatnonzero(np.isfinite(history.log2_peaks[:rows, column]))
    bits: list[float] = history.log2_peaks[known, column].tolist()
    if len(bits) <= _FEWEST_RISES:
        return None
    start = len(bits) - 1
    while start and min(bits[max(0, start - _LOOK_BACK) : start]) < bits[start]:
        start = min(range(max(0, start - _LOOK_BACK), start), key=bits.__getitem__)
    # That may have run on into the noise before it, so the growth is taken to begin where it left that behind.
    usual = float(np.quantile(bits[max(0, start - _USUAL_ROWS) : start + 1], 0.75))
    start = max(row for row in range(start, len(bits)) if bits[row] <= max(usual, bits[start]) + 0.5)
    climb = _Climb(column, int(history.last_steps[known[start]]), len(bits) - 1 - start, bits[start], bits[-1])
    return climb if climb.rows >= _FEWEST_RISES and climb.rise >= _LEAST_RISE else None


def _beginning(
    navigator: Navigator, history: History, rows: int, own: _Climb, rise: float, causes: list[int]
) -> Growth:
    """Of the tensors that rose with it, the earliest. If it is close, a variable comes before what it feeds."""
    climbs = filter(None, (_climb(history, column, rows) for column in causes))
    together = [climb for climb in climbs if climb.rise >= _SHARE_OF_RISE * rise]

    earliest = min(climb.step for climb in (own, *together))
    close = earliest + 1 + (int(history.last_steps[rows - 1]) - earliest) // 10

    def order(climb: _Climb) -> tuple[bool, int, int]:
        is_variable = kind_of(navigator, history.tensors[climb.column]).role is Role.READ
        return not (is_variable and climb.step <= close), climb.step, climb.column

    first = min([own, *together], key=order)
    # A bias that began at 0 has risen ever since. That was no trouble for as long as the op's own values were healthy.
    row = int(history.last_steps.searchsorted(own.step))
    before = float(history.log2_peaks[row, first.column])
    if first.step < own.step and before < 0 and math.isfinite(before):
        first = first._replace(step=own.step, before=before)
    return _described(navigator, history, first)


def _described(navigator: Navigator, history: History, first: _Climb) -> Growth:
    tensor = history.tensors[first.column]
    op, frame = op_of(navigator, tensor), shown_stack(navigator, tensor).user_frame
    return Growth(
        step=first.step,
        tensor=named(navigator, tensor),
        op_type=op_type_of(navigator, tensor),
        op_name=op.name if op else None,
        **location_fields(frame),
        magnitude_before=magnitude(first.before),
        magnitude_after=magnitude(first.after),
    )


def _key(navigator: Navigator, value: Value) -> object:
    """A graph's op stands for itself: another with its identity has a history that counts other steps."""
    if isinstance(value.ref, ExecutionRef):
        return eager_identity(navigator.op_type(value.ref) or "", navigator.stack(value.ref))
    return navigator.op(value.ref)


def _key_of_tracked(navigator: Navigator, tensor: Watched) -> object:
    return op_of(navigator, tensor) if tensor.graph_id else eager_identity(tensor.name, stack_of(navigator, tensor))
