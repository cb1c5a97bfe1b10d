"""The heatmap of layers by steps, which shows where growth began."""

from __future__ import annotations

import itertools
import math
import warnings
from collections import defaultdict

import numpy as np

from ...diagnosis import op_kinds
from ...diagnosis.names import variable_name
from ...diagnosis.navigator import Navigator
from ...formats.messages import Mode
from ...store.columns import Array
from ...store.graphs import Op
from ...store.refs import TraceRef
from .makers import Maker, Makers, Phase
from .order import Order
from .replies import Layer, Layers
from .sheets import Sheet, log2_peak, step_ranges
from .states import State, States
from .step_axis import StepAxis

MAX_LAYERS = 120
_FINEST_FIRST = (
    (3, True),
    (3, False),
    (2, False),
    (1, False),
)  # How many scopes deep, and whether variables stand apart.
_USUAL_ROWS = 3
_NOISE = 0.05  # In powers of ten.
_MAX_READ_EVENTS, _MAX_READ_BYTES = 20_000, 64 << 20
_PHASES: tuple[Phase | None, ...] = ("input", "forward", None, "backward", "update")


def sheet_of_events(navigator: Navigator, order: Order, makers: Makers, states: States, axis: StepAxis) -> Sheet:
    """For a dump with no history of its own. Sizes are read if whole tensors were kept, and not too many."""
    recording = navigator.recording
    firsts, lasts = step_ranges(axis.steps if len(axis.steps) else np.zeros(1, np.int64))
    edges = np.append(axis.begins[axis.steps.searchsorted(firsts)] if len(axis.steps) else 0, order.total)
    size = sum(int(events.size.sum(dtype=np.int64)) for events in (recording.traces, recording.executions))
    has_sizes = Mode.FULL_TENSOR in recording.modes and order.total <= _MAX_READ_EVENTS and size <= _MAX_READ_BYTES
    worst = np.zeros((len(firsts), len(makers)), np.uint8)
    peaks = np.full(worst.shape, np.nan, np.float32)
    is_checked = np.zeros(len(makers), bool)
    for row, (start, stop) in enumerate(itertools.pairwise(edges.tolist())):
        for begin, end in order.chunks(start, stop):
            made_by = makers.between(begin, end)
            held = states.between(begin, end, made_by)
            is_checked[made_by[order.flags(begin, end) != 0]] = True
            for state in range(1, int(held.max()) + 1):
                those = made_by[held == state]
                worst[row, those] = worst[row, those].clip(state)
            if has_sizes:
                np.fmax.at(peaks[row], made_by, _read_peaks(navigator, order, begin, end))
    checked = np.flatnonzero(is_checked)
    return Sheet(firsts, lasts, checked, peaks[:, checked], worst[:, checked])


def _read_peaks(navigator: Navigator, order: Order, begin: int, end: int) -> Array:
    recording = navigator.recording

    def listed(index: slice | Array) -> list[int]:
        return list(range(index.start, index.stop)) if isinstance(index, slice) else index.tolist()

    return order.merged(
        begin,
        end,
        lambda index: [log2_peak([health]) for health in recording.trace_healths(listed(index))],
        lambda index: [log2_peak(healths) for healths in recording.entry_healths(listed(index))],
        np.float32,
    )


class LayerMap:
    """A dump knows no layers. Name scopes stand for them, or else variables and the user's lines."""

    def __init__(self, navigator: Navigator, makers: Makers, sheet: Sheet) -> None:
        self._navigator, self._makers, self._sheet = navigator, makers, sheet
        for depth, by_variable in _FINEST_FIRST:
            self._groups = self._grouped(depth, by_variable)
            if len(self._groups) <= (MAX_LAYERS // 3 if by_variable else MAX_LAYERS):
                break

    def reply(self) -> Layers:
        sheet, growth = self._sheet, _growth(self._sheet.log2_peaks)
        groups = sorted(self._groups.items(), key=lambda group: (_PHASES.index(group[0][0]), self._age(group[1])))
        # Of too many, those that went bad first and then those that grew most.
        troubled = sorted(groups, key=lambda group: _calmness(sheet.states[:, group[1]], growth[:, group[1]]))
        kept = {key for key, _ in troubled[:MAX_LAYERS]}
        return Layers(
            first_steps=sheet.first_steps.tolist(),
            last_steps=sheet.last_steps.tolist(),
            has_sizes=bool(np.isfinite(sheet.log2_peaks).any()),
            left_out=len(groups) - len(kept),
            layers=[self._layer(*key, np.array(columns), growth) for key, columns in groups if key in kept],
        )

    def _layer(self, phase: Phase | None, name: str, columns: Array, growth: Array) -> Layer:
        states, own = self._sheet.states[:, columns], np.fmax.reduce(growth[:, columns], axis=1)
        scores = np.where(states > State.HARMLESS, math.inf, np.nan_to_num(growth[:, columns]))
        return Layer(
            name=name,
            phase=phase,
            growth=[None if math.isnan(decades) else round(decades, 2) for decades in own.tolist()],
            growth_began=_beginning(np.nan_to_num(own)),
            states=states.max(axis=1).tolist(),
            makers=self._sheet.makers[columns[scores.argmax(axis=1)]].tolist(),
        )

    def _age(self, columns: list[int]) -> int:
        numbers = self._sheet.makers[columns].tolist()
        return min(op.number if (op := self._makers.all[number].op) else int(number) for number in numbers)

    def _grouped(self, depth: int, by_variable: bool) -> dict[tuple[Phase | None, str], list[int]]:
        groups = defaultdict(list)
        sheet, has_size = self._sheet, np.isfinite(self._sheet.log2_peaks).any(axis=0)
        for column in np.flatnonzero(has_size | sheet.states.any(axis=0) | ~has_size.any()).tolist():
            number = int(sheet.makers[column])
            maker = self._makers.all[number]
            scope = _scope(maker.op, depth) if maker.op else ""
            name = self._variable(number, maker) if by_variable or not scope else None
            groups[self._makers.phases[number], name or scope or self._makers.place(maker) or maker.op_type].append(
                column
            )
        for columns in groups.values():
            columns.sort(key=lambda column: self._age([column]))
        return groups

    def _variable(self, number: int, maker: Maker) -> str | None:
        if maker.op is None or maker.op_type not in op_kinds.READS or self._makers.phases[number] == "update":
            return None
        navigator, near = self._navigator, self._makers.first_trace(number)
        call, handle = navigator.call(TraceRef(near)), navigator.wiring.variable(maker.op, 0) or maker.op
        key = (None if call is None else navigator.argument_id(call, handle)) or handle
        return f"{variable_name(navigator, key, TraceRef(near))} (variable)"


def _scope(op: Op, depth: int) -> str:
    """Scopes that are ops themselves, or a gradient's, are no layers."""
    own_parts = 2 if op.type == "ReadVariableOp" else 1  # A read is named after the op that needs it.
    parts = [
        part for part in op.name.split("/")[:-own_parts] if part != "gradient_tape" and not part.startswith("gradients")
    ]
    prefixes = ("/".join(parts[:length]) for length in range(1, min(depth, len(parts)) + 1))
    scopes = itertools.takewhile(lambda scope: scope.removesuffix("_grad") not in op.graph.by_name, prefixes)
    return max(scopes, key=len, default="")


def _growth(log2_peaks: Array) -> Array:
    """In powers of ten since the first steps. Sizes below 1 count as 1: a bias that leaves zero is not diverging."""
    sizes = log2_peaks.clip(0) * math.log10(2)
    known = np.isfinite(sizes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # For a tensor that never had a finite value.
        usual = np.nanmin(np.where(known.cumsum(axis=0) <= _USUAL_ROWS, sizes, np.nan), axis=0)
    growth: Array = (sizes - usual).clip(0)
    return growth


def _beginning(growth: Array) -> int | None:
    """A square passes any threshold before its argument does, so the rise is followed back to its foot."""
    if not (growth >= 1).any():
        return None
    row = int((growth >= 1).argmax())
    while row and _NOISE < growth[row - 1] < growth[row]:
        row -= 1
    return row


def _calmness(states: Array, growth: Array) -> tuple[int, float]:
    bad_rows = np.flatnonzero((states > State.HARMLESS).any(axis=1))
    return int(bad_rows[0]) if len(bad_rows) else len(states), -float(np.nan_to_num(growth).max())
