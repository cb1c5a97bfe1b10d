"""One measure of a training's layers across its steps, beneath its loss."""

from __future__ import annotations

import math

import numpy as np

from ...comparison.trends import paired_signals
from ...diagnosis.explain.names import location_fields
from ...formats.tensors import LARGEST, NEAR_LIMIT
from ...formats.training_records import Measure, Signal
from ...store.index.columns import Array
from ...store.index.trainings import TrainingTable
from ..indexes.event_states import State
from ..run_indexes import RunIndexes
from ..view_replies import HealthMap, LayerMeasure, Series, SignalRow
from .trainings import shared_scope

_MAX_ROWS, MAX_COLUMNS = 256, 256
_OVERVIEW_BANDS, _OVERVIEW_COLUMNS = 128, 16
_SMALLEST_NORMAL = {"float16": 6.104e-5, "bfloat16": 1.175e-38, "float32": 1.175e-38, "float64": 2.225e-308}
_FEWEST_DECADES = 2
_LOWEST_PERCENT = 2  # A few gradients that are mere rounding noise must not take up the colour scale.


def health_map(
    run: RunIndexes, training: int, measure: LayerMeasure, rows: slice, against: TrainingTable | None = None
) -> HealthMap:
    whole = run.recent((health_map, training, measure), lambda: LayerMap(run, run.trainings[training], measure))
    return whole.reply(range(whole.total)[rows][:_MAX_ROWS], against)


class LayerMap:
    def __init__(
        self, run: RunIndexes, table: TrainingTable, measure: LayerMeasure, columns: int = MAX_COLUMNS
    ) -> None:
        self._run, self._table, self._measure, self._signals = run, table, measure, table.columns(measure)
        self.total = len(self._signals)
        self._scope = shared_scope(table, measure)
        self._starts = _starts(len(table.counts), columns)
        self._first_steps = table.first_steps[self._starts]
        self._last_steps = np.maximum.reduceat(table.last_steps, self._starts)
        self._bad_states = np.where(self._last_steps < _harmless_until(run), State.HARMLESS, State.BAD)
        self._is_scaled = bool(table.columns("loss_scale"))
        self._shares = {_unit_key(table.record.signals[one]): one for one in table.columns("dead", "saturated")}
        self._peaks, states = self._cells(self._signals)
        self._decades, self._overview = _decades(self._peaks), _overview(self._peaks, states)

    def reply(self, rows: range, against: TrainingTable | None = None) -> HealthMap:
        """`against` is drawn over it, on the same steps and the same colour scale."""
        others = self._counterparts(against) if against else {}
        theirs = [others[one][0] for one in self._signals if one in others]
        low, high = _decades(np.vstack([self._peaks, *theirs])) if theirs else self._decades

        def row(column: int) -> SignalRow:
            return self._row(column, others.get(column))

        loss, scale = (next(map(row, self._table.columns(one)), None) for one in ("loss", "loss_scale"))
        return HealthMap(
            first_steps=self._first_steps.tolist(),
            last_steps=self._last_steps.tolist(),
            loss=loss,
            loss_scale=scale,
            low=low,
            high=high,
            total=self.total,
            begin=rows.start,
            rows=[row(self._signals[one]) for one in rows],
            overview=self._overview,
        )

    def _counterparts(self, other: TrainingTable) -> dict[int, tuple[Array, Array]]:
        """By our signals, the other's peaks and states. Each range of steps takes the rows that overlap it."""
        paired = paired_signals(other, self._table, "loss", "loss_scale", self._measure)
        pairs = {ours: theirs for theirs, ours in paired}
        values, bad_steps = (cells[:, list(pairs.values())] for cells in (_finite(other.values), other.bad_steps))
        begins = other.last_steps.searchsorted(self._first_steps)
        spans = list(map(slice, begins, other.first_steps.searchsorted(self._last_steps, "right")))
        peaks = np.array([np.fmax.reduce(values[span], initial=np.nan) for span in spans]).T
        states = np.array([bad_steps[span].any(axis=0) for span in spans]).T * State.BAD
        return dict(zip(pairs, zip(peaks, states, strict=True), strict=True))

    def _cells(self, signals: list[int]) -> tuple[Array, Array]:
        """Both are signals by ranges of steps."""
        values, bad_steps = self._table.values[:, signals], self._table.bad_steps[:, signals]
        peaks = np.fmax.reduceat(_finite(values), self._starts).T
        return peaks, (np.maximum.reduceat(bad_steps, self._starts).T > 0) * self._bad_states

    def _row(self, column: int, other: tuple[Array, Array] | None) -> SignalRow:
        signal = self._table.record.signals[column]
        (peaks,), (states,) = self._cells([column])
        digits = 3 if signal.layer else 5  # A loss may move only in its later digits.
        # An update is a ratio, and a scaled gradient was larger in its dtype than it is shown.
        has_limits = signal.dtype in LARGEST and (
            signal.measure in ("activation", "weight") or (signal.measure == "gradient" and not self._is_scaled)
        )
        return SignalRow(
            signal=column,
            layer=signal.layer.removeprefix(self._scope),
            name=signal.name.rpartition("/")[2],
            dtype=signal.dtype,
            **location_fields(self._run.recording.stacks.resolve(signal.code_location).user_frame),
            own=_series(peaks, states, digits),
            other=_series(*other, digits) if other else None,
            least=_SMALLEST_NORMAL.get(signal.dtype) if has_limits else None,
            most=LARGEST[signal.dtype] * NEAR_LIMIT[signal.dtype] if has_limits else None,
            dead=self._share("dead", signal),
            saturated=self._share("saturated", signal),
        )

    def _share(self, measure: Measure, signal: Signal) -> list[float | None] | None:
        column = self._shares.get((measure, signal.layer)) if signal.measure == "activation" else None
        return None if column is None else _listed(self._cells([column])[0][0], 3)


def _unit_key(signal: Signal) -> tuple[Measure, str]:
    return signal.measure, signal.layer


def _harmless_until(run: RunIndexes) -> float:
    """An overflow that was absorbed may be the very cause of a symptom."""
    diagnosis = run.diagnosis
    if diagnosis.symptoms or diagnosis.verdict == "unknown":
        return 0
    return min((finding.training_step or 0 for finding in diagnosis.findings if finding.harmful), default=math.inf)


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def _starts(count: int, most: int) -> Array:
    """Of at most so many even parts."""
    parts = min(count, most)
    return np.arange(parts) * count // max(parts, 1)


def _decades(peaks: Array) -> tuple[int, int]:
    sizes = np.log10(peaks[peaks > 0])
    if not sizes.size:
        return -_FEWEST_DECADES, 0
    high = math.ceil(sizes.max())
    return min(math.floor(np.percentile(sizes, _LOWEST_PERCENT)), high - _FEWEST_DECADES), high


def _overview(peaks: Array, states: Array) -> list[Series]:
    """A band has the largest value of its layers, but one layer of zeros among many still shows."""
    if not len(peaks):
        return []
    bands, columns = _starts(len(peaks), _OVERVIEW_BANDS), _starts(peaks.shape[1], _OVERVIEW_COLUMNS)
    peaks = np.fmax.reduceat(peaks, columns, axis=1)
    peaks = np.where(np.fmin.reduceat(peaks, bands) == 0, 0, np.fmax.reduceat(peaks, bands))
    states = np.maximum.reduceat(np.maximum.reduceat(states, columns, axis=1), bands)
    return [_series(band, worst, 2) for band, worst in zip(peaks, states, strict=True)]


def _series(peaks: Array, states: Array, digits: int) -> Series:
    return Series(peak=_listed(peaks, digits), states=states.tolist() if states.any() else [])


def _listed(values: Array, digits: int) -> list[float | None]:
    """With few digits, to keep the reply small. A power of ten is exact only with a positive exponent."""
    values = values.astype(float)
    places = digits - 1 - np.floor(np.log10(np.abs(values), out=np.zeros_like(values), where=np.abs(values) > 0))
    up, down = 10 ** places.clip(0), 10 ** (-places).clip(0)
    listed: list[float | None] = np.where(
        np.isnan(values), np.array(None), np.round(values * up / down) * down / up
    ).tolist()
    return listed
