"""Chooses the signals of a model, and reads them off each step that runs the same ops."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ....dialects.kinds import Activation, Role
from ....formats.training_records import Measure, Signal
from ....store.index.columns import Array
from ....writing.descriptions import Weight
from ..events import Event
from ..log_layout import Places
from .history import LOSS, LOSS_SCALE, TrainingHistory
from .model import Model
from .numbers import Numbers
from .step_graph import Node


class _Rows:
    """Entries of a few whole numbers each, which become one array for each field."""

    def __init__(self, fields: int) -> None:
        self.entries: list[Sequence[int]] = []
        self._fields = fields

    def arrays(self) -> Array:
        return np.array(self.entries, np.int64).reshape(-1, self._fields).T.copy()


class Plan:
    """The columns of the loss and of its scale receive the target, and the factor of it that the weights make."""

    def __init__(self, model: Model, history: TrainingHistory) -> None:
        self._history, self._numbers = history, Numbers()
        self.updates: dict[Weight, int] = {}  # Columns.
        self.gradients: list[int] = []
        # Each entry begins with its column, and with where the vector says whether it ran.
        peaks, units, shares = self._rows = _Rows(4), _Rows(4), _Rows(4)
        for column, node in ((LOSS, model.target), (LOSS_SCALE, model.unscaled_loss)):
            self._add_extremes(column, self._numbers.extremes(node, model.step.events) if node else None)
        outputs, weights = self._layer_outputs(model), {node: weight for weight, node in model.reads.items()}
        for node in sorted({*model.body, *(model.reads[weight] for weight in model.trained)}, key=lambda n: n.order):
            if node in weights:
                self._add_weight(model, weights[node])
            if places := self._numbers.units(node, model.step.events):
                self._add_units(model, node, places)
            elif node in outputs and (places := self._numbers.extremes(node, model.step.events)):
                self._add_extremes(self._column(model, "activation", node, places.dtype), places)
        self._peaks, self._units, self._shares = peaks.arrays(), units.arrays(), shares.arrays()
        self._numbers.forget_layouts()
        del self._rows

    def read(self, events: Sequence[Event]) -> tuple[Array, Array, Array]:
        """For each column its value and whether it was NaN or Inf, and the units that were live."""
        numbers, width = self._numbers.gather(events), self._history.width
        values, is_bad = np.full(width, math.nan), np.zeros(width, bool)
        columns, ran, lows, highs = self._peaks
        high = numbers[highs]
        sizes = np.maximum(numbers[lows], high)
        is_bad[columns[~(sizes < math.inf)]] = True
        is_known = np.isfinite(sizes) & (numbers[ran] > 0)
        np.fmax.at(values, columns[is_known], np.where(columns > LOSS_SCALE, sizes, high)[is_known])
        columns, ran, places, units = self._units
        values[columns[numbers[ran] > 0]] = 0
        live = units[numbers[places] > 0]
        columns, _, saturated, totals = self._shares
        if len(columns):
            counts, sizes = (np.bincount(columns, numbers[places], width) for places in (saturated, totals))
            np.divide(counts, sizes, values, where=sizes > 0)
        return values, is_bad, live

    def _layer_outputs(self, model: Model) -> set[Node]:
        """For each layer that has no activation function, its last product, lookup or sum that is measured."""
        events, last = model.step.events, dict[str, Node | None]()
        for node in model.body:
            layer = model.layer_of(node)
            is_lookup = node.kind.role is Role.READ and node.kind.takes_ids
            is_own = node.kind.is_linear_map or is_lookup or (node.layer is not None and node.kind.role is Role.ADD)
            if self._numbers.units(node, events):
                last[layer] = None
            elif is_own and last.get(layer, node) and self._numbers.is_measured(node, events):
                last[layer] = node
        return set(filter(None, last.values()))

    def _add_weight(self, model: Model, weight: Weight) -> None:
        events, read, gradient = model.step.events, model.reads[weight], model.gradients.get(weight)

        def column(measure: Measure, tensor: Node) -> int:
            signal = _signal(measure, model.layer_of(read), model.name_of(weight), weight.dtype, tensor)
            return self._history.column((measure, weight.handle_id), signal, read.frames)

        self._add_extremes(column("weight", read), self._numbers.extremes(read, events))
        if gradient is not None:
            self.gradients.append(column("gradient", gradient))
            self._add_extremes(self.gradients[-1], self._numbers.extremes(gradient, events))
            self.updates[weight] = column("update", read)

    def _add_units(self, model: Model, node: Node, places: Places) -> None:
        (peaks, units, shares), size = self._rows, self._column(model, "activation", node, places.dtype)
        if node.kind.activation is Activation.RECTIFIER:
            column = self._column(model, "dead", node, places.dtype, units=len(places.numbers[0]))
            for ran, own in zip(places.ran, places.numbers, strict=True):
                first = self._history.first_unit(column)
                units.entries += [(column, ran, place, unit) for unit, place in enumerate(own, first)]
                peaks.entries += [(size, ran, place, place) for place in own]
        else:
            column = self._column(model, "saturated", node, places.dtype)
            for ran, (saturated, total, peak) in zip(places.ran, places.numbers, strict=True):
                shares.entries.append((column, ran, saturated, total))
                peaks.entries.append((size, ran, peak, peak))

    def _add_extremes(self, column: int, places: Places | None) -> None:
        pairs = zip(places.ran, places.numbers, strict=True) if places else ()
        self._rows[0].entries += [(column, ran, *own) for ran, own in pairs]

    def _column(self, model: Model, measure: Measure, node: Node, dtype: str, units: int = 0) -> int:
        """A layer that is applied twice, or in a loop, has one."""
        layer, flags = model.layer_of(node), {"is_on_every_path": node in model.on_every_path, "units": units}
        key: Hashable = (measure, layer) if measure == "activation" else (measure, layer, node.op_type, units)
        signal = _signal(measure, layer, node.op_type, dtype, node, is_hidden=model.is_hidden(node), **flags)
        return self._history.column(key, signal, node.frames)


def loss_signal(model: Model) -> Signal:
    return _signal("loss", "", model.target.op_type, "float32", model.target)


def _signal(measure: Measure, layer: str, name: str, dtype: str, node: Node, **more: Any) -> Signal:
    graph_id, op_name = (node.graph.id, node.op.name) if node.graph and node.op else ("", "")
    return Signal(measure, layer, name, dtype, b"", graph_id, op_name, node.slot, **more)
