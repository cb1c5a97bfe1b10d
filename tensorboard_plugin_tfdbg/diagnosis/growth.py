"""Reads the history of magnitudes: whether an overflow was long in coming, and whether one is near."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..formats.annotations import Watched
from ..formats.health import INF
from ..formats.tensors import LARGEST, NEAR_LIMIT
from ..store.columns import Array
from ..store.graphs import Op
from ..store.magnitudes import History, first_of_each_series
from ..store.refs import ExecutionRef, OpRef, TraceRef
from ..store.stacks import Stack
from . import op_kinds
from .names import place_of, variable_name
from .navigator import Navigator, Value
from .results import Growth

# Sizes are in bits, that is log2 of the largest absolute value.
_LOOK_BACK = 4  # Rows. A diverging value may dip for a step or two.
_USUAL_ROWS = 16
_FEWEST_RISES = 2
_LEAST_RISE = 3.0
_SHARE_OF_HEADROOM = 0.25  # Less than this, and it was a jump that overflowed.
_SHARE_OF_RISE = 0.2  # Of the overflowing tensor's, for another to count as part of the same growth.
_EXPONENTIALS = ("Exp", "Expm1", "Sinh", "Cosh")
_EXPONENT_RISE = 6.0
_WARNINGS = 3


class _Climb(NamedTuple):
    column: int
    step: int  # The last before it rose.
    rows: int
    before: float
    after: float

    @property
    def rise(self) -> float:
        return self.after - self.before


def growth_before(
    navigator: Navigator, born: Value | None, inputs: Sequence[Value | None], flags: int
) -> Growth | None:
    """Where it began, if the op that made this value had been growing for some steps, or its inputs had."""
    assert born is not None
    records, step = navigator.recording.annotations.magnitudes, navigator.step(born.ref)
    op_type = navigator.op_type(born.ref) or ""
    can_overflow = op_type not in op_kinds.RISKY or op_type in (*_EXPONENTIALS, "Pow", "Prod", "Cumprod")
    if not records or step is None or not (can_overflow or "Apply" in op_type):
        return None
    if op_type in op_kinds.RISKY and not flags & INF:
        return None
    # An exponential grows fast from an input that hardly does, and has a better fix of its own.
    is_exponential = op_type in _EXPONENTIALS
    suspects = {_key(navigator, value) for value in ([*inputs] if is_exponential else [born, *inputs]) if value}
    time = navigator.time(born.ref)
    for history in first_of_each_series(record for record in records if record.time >= time):
        rows = int((history.last_steps < step).sum())
        columns = [i for i, tensor in enumerate(history.tensors) if _key_of_watched(navigator, tensor) in suspects]
        climbs = [climb for column in columns if (climb := _climb(history, column, rows))]
        for climb in sorted(climbs, key=lambda climb: -climb.rise):
            dtypes = [history.tensors[column].dtype for column in columns]
            headroom = math.log2(min(LARGEST.get(dtype, math.inf) for dtype in dtypes)) - climb.before
            if climb.rise >= (_EXPONENT_RISE if is_exponential else _SHARE_OF_HEADROOM * headroom):
                return _beginning(navigator, history, rows, climb)
    return None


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


def _beginning(navigator: Navigator, history: History, rows: int, own: _Climb) -> Growth:
    """Of the tensors that rose with it, the earliest. If it is close, a variable comes before what it feeds."""
    climbs = filter(None, (_climb(history, column, rows) for column in range(len(history.tensors))))
    together = [climb for climb in climbs if climb.rise >= _SHARE_OF_RISE * own.rise]

    earliest = min(climb.step for climb in (own, *together))
    close = earliest + 1 + (int(history.last_steps[rows - 1]) - earliest) // 10

    def order(climb: _Climb) -> tuple[bool, int, int]:
        is_variable = _op_type(navigator, history.tensors[climb.column]) in op_kinds.READS
        return not (is_variable and climb.step <= close), climb.step, climb.column

    first = min([own, *together], key=order)
    tensor = history.tensors[first.column]
    op, frame = _op(navigator, tensor), _stack(navigator, tensor).user_frame
    return Growth(
        step=first.step,
        tensor=_named(navigator, tensor),
        op_type=_op_type(navigator, tensor),
        op_name=op.name if op else None,
        file=frame.source.path if frame and frame.source else None,
        line=frame.line if frame else None,
        magnitude_before=_magnitude(first.before),
        magnitude_after=_magnitude(first.after),
    )


def limit_warnings(navigator: Navigator) -> Iterator[str]:
    """For the tensors that have come nearest to overflowing, the first on each line."""
    near: dict[object, tuple[float, str]] = {}
    for history in first_of_each_series(reversed(navigator.recording.annotations.magnitudes)):
        peaks = np.nan_to_num(history.log2_peaks, nan=-math.inf, neginf=-math.inf)
        alarms = np.log2([LARGEST.get(t.dtype, math.inf) * NEAR_LIMIT.get(t.dtype, 1) for t in history.tensors])
        for column in np.flatnonzero(peaks.max(axis=0) >= alarms).tolist():
            tensor, row = history.tensors[column], int(peaks[:, column].argmax())
            peak, largest = _magnitude(float(peaks[row, column])), LARGEST[tensor.dtype]
            if not _is_meant(navigator, tensor, peaks[:, column], alarms[column]):
                subject = _named(navigator, tensor)
                warning = (
                    f"{subject} reached {peak:.3g} by step {history.last_steps[row]:,}, "
                    f"which is nearing the limit of {tensor.dtype}, {largest:.3g}. It may soon overflow."
                )
                place = subject if subject.startswith("the variable") else _stack(navigator, tensor).user_frame
                near.setdefault(place, (peak / largest, warning[0].upper() + warning[1:]))
    return (warning for _, warning in sorted(near.values(), reverse=True)[:_WARNINGS])


def _is_meant(navigator: Navigator, tensor: Watched, peaks: Array, alarm: float) -> bool:
    """Loss scaling drives gradients to the limit on purpose, and a huge constant is a mask."""
    op, stack = _op(navigator, tensor), _stack(navigator, tensor)
    is_backward = navigator.wiring.is_backward(op) if op else stack.gradient_depth is not None
    if is_backward and tensor.dtype == "float16":
        return True
    high = peaks[peaks >= alarm]
    if high.max() - high.min() > 0.01:
        return False
    peak, traces = _magnitude(float(high.max())), navigator.recording.traces
    if peak > 0.49 * LARGEST[tensor.dtype] and math.isclose(
        math.log2(LARGEST[tensor.dtype] / peak) % 1, 0, abs_tol=0.01
    ):
        return True
    constants = [site for site, other in enumerate(navigator.recording.site_ops) if other and other.type == "Const"]
    sites, first = np.unique(traces.site, return_index=True)
    healths = navigator.recording.trace_healths(first[np.isin(sites, constants)].tolist())
    sizes = (abs(extreme) for health in healths if health for extreme in (health.min, health.max) if extreme)
    return any(math.isclose(size, peak, rel_tol=0.01) for size in sizes)


def _magnitude(bits: float) -> float:
    return float(f"{2.0 ** min(bits, 1023.999):.4g}")


def _key(navigator: Navigator, value: Value) -> object:
    if isinstance(value.ref, ExecutionRef):
        return navigator.op_type(value.ref), navigator.stack(value.ref).call_site
    return navigator.op(value.ref)


def _key_of_watched(navigator: Navigator, tensor: Watched) -> object:
    stack = _stack(navigator, tensor)
    return _op(navigator, tensor) if tensor.graph_id else (tensor.name, stack.call_site)


def _op(navigator: Navigator, tensor: Watched) -> Op | None:
    return navigator.recording.graphs.op(tensor.graph_id, tensor.name)


def _op_type(navigator: Navigator, tensor: Watched) -> str | None:
    op = _op(navigator, tensor)
    return op.type if op else None if tensor.graph_id else tensor.name


def _stack(navigator: Navigator, tensor: Watched) -> Stack:
    op, stacks = _op(navigator, tensor), navigator.recording.stacks
    return stacks[op.stack] if op else stacks.resolve(tensor.code_location)


def _named(navigator: Navigator, tensor: Watched) -> str:
    op, place, recording = _op(navigator, tensor), place_of(_stack(navigator, tensor)), navigator.recording
    traced = np.isin(recording.traces.site, recording.sites_by_tensor.get((op, 0), []) if op else [])
    near = TraceRef(int(traced.argmax()) if len(traced) else 0)
    if op is not None and op.type in op_kinds.READS and traced.any() and (call := navigator.call(near)) is not None:
        handle = navigator.wiring.variable(op, 0) or op
        key = navigator.argument_id(call, handle) or handle
        return f"the variable {variable_name(navigator, key, OpRef(op.number, near))}"
    op_type = _op_type(navigator, tensor) or tensor.name
    subject = f"the argument {tensor.name}" if op_type in op_kinds.PLACEHOLDERS else f"the result of {op_type}"
    subject = "the variable that is read" if op_type in op_kinds.READS else subject
    return f"{subject} at {place}" if place else subject
