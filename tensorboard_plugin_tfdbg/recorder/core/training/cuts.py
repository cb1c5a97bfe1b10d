"""Finds the op at which the gradient of a weight ends."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ....dialects.kinds import Role
from ....formats.tensors import SMALLEST_NORMAL_FLOAT16
from ....formats.training_records import Cut
from ....writing.descriptions import Weight
from .history import PlacedCut
from .model import Model
from .numbers import Numbers
from .step_graph import Node, ancestors

_FLUSHED = 2.0**-20  # The largest element has four bits left in float16, and most others have none.
_ROUNDING = 1e-6  # Of the gradient that came in.
_MOST_TRACED, _MOST_NAMED = 16, 100


def missing_gradients(model: Model) -> Iterator[PlacedCut]:
    """Of weights that the step reads. One that it does not may belong to another task or phase."""
    feeding = set(ancestors(model.target, lambda node: not node.kind.reads_only_shape))
    on_path, ends = set(model.path), defaultdict[tuple[Node, bool], list[Weight]](list)
    forward = [node for node in model.step.nodes[: model.target.order] if not node.kind.reads_only_shape]
    end_of: dict[Node, tuple[Node, bool]] = {}  # The nearest op that stops it or, failing that, the last that uses it.
    for node in reversed(forward):
        is_stop = node in feeding and not node.passes_gradient
        end = end_of[node] = (node, True) if is_stop else end_of.get(node, (node, False))
        for source in node.inputs if node not in on_path else ():
            if end[1] or source not in end_of:
                end_of[source] = end
    for weight in (weight for weight in model.reads if weight in model.missing):
        ends[end_of[model.reads[weight]]].append(weight)
    for (node, is_stop), weights in ends.items():
        layer = model.layer_of(model.reads[weights[0]])
        yield _placed(model, node, weights, layer=layer, op_type=node.op_type if is_stop else None)


def vanished_gradients(model: Model) -> Iterator[PlacedCut]:
    """Those that are 0 in this step, or too small for float16."""
    trace, ends = _Trace(model), defaultdict[tuple[Node, Node, bool], list[Weight]](list)
    small = [
        weight for weight in model.trained if weight in model.gradients and trace.is_small(model.gradients[weight])
    ]
    for weight in small[:_MOST_TRACED]:
        if end := trace.end_of(model.gradients[weight]):
            ends[end].append(weight)
    for (node, forward, is_underflow), weights in ends.items():
        numbers = {"incoming": trace.incoming(node), "outgoing": trace.peak(node)}
        reason = "underflow" if is_underflow else "zero"
        layer = model.layer_of(forward)
        yield _placed(model, forward, weights, reason=reason, layer=layer, op_type=forward.op_type, **numbers)


def _placed(model: Model, node: Node, weights: list[Weight], **fields: Any) -> PlacedCut:
    names = tuple(map(model.name_of, weights[:_MOST_NAMED]))
    cut = Cut(weights=names, begins_model=next(iter(model.reads)) in weights, **fields)
    return PlacedCut(cut, node.frames, frozenset(weight.handle_id for weight in weights))


class _Trace:
    """Goes up the backward pass."""

    def __init__(self, model: Model) -> None:
        self._step, self._last_forward, self._numbers = model.step, model.target.order, Numbers()
        places = {node: self._numbers.extremes(node, self._step.events) for node in self._step.nodes}
        self._places = {node: own for node, own in places.items() if own and node.order > self._last_forward}
        self._vector = self._numbers.gather(self._step.events).tolist()
        self.peak = functools.cache(self._find_peak)

    def is_small(self, node: Node) -> bool:
        peak = self.peak(node)
        return peak is not None and peak < SMALLEST_NORMAL_FLOAT16

    def end_of(self, gradient: Node) -> tuple[Node, Node, bool] | None:
        """The earliest tensor that has vanished, its forward op, and whether it has underflowed."""
        small = self._upstream(gradient, SMALLEST_NORMAL_FLOAT16)
        flushed = (one for one in small if self._places[one].dtype == "float16" and self.peak(one) < _FLUSHED)
        node = next((one for one in flushed if 0 < self.incoming(one) < SMALLEST_NORMAL_FLOAT16), None)
        is_underflow = node is not None
        if node is None and self.peak(gradient) == 0:
            node = next(iter(self._upstream(gradient, 5e-324)), None)
        elif node is None:
            node = next(filter(self._is_cancelled_by_softmax, small), None)
        forward = node and self._step.forward_of(node)
        return (node, forward, is_underflow) if node and forward else None

    def incoming(self, node: Node) -> float:
        """The smallest size among the nearest gradients before it that are not 0."""
        behind = ancestors(node, lambda one: self._is_backward(one) and not self.peak(one))
        sizes = [self.peak(source) for one in behind for source in one.inputs if self._is_backward(source)]
        return min(filter(None, sizes), default=0.0)

    def _is_cancelled_by_softmax(self, node: Node) -> bool:
        forward = self._step.forward_of(node)
        is_softmax = forward is not None and forward.kind.role is Role.SOFTMAX
        return is_softmax and self.peak(node) <= _ROUNDING * self.incoming(node)

    def _upstream(self, gradient: Node, limit: float) -> list[Node]:
        """Those that are below the limit, as are all between them and the gradient."""
        found = ancestors(gradient, lambda one: self._is_backward(one) and (self.peak(one) or 0) < limit)
        return [one for one in found if self.peak(one) is not None and one.inputs and self._step.forward_of(one)]

    def _is_backward(self, node: Node) -> bool:
        return node.order > self._last_forward and node.passes_gradient

    def _find_peak(self, node: Node) -> Any:
        """None if it is not known."""
        places, vector = self._places.get(node), self._vector
        pairs = zip(places.ran, places.numbers, strict=True) if places else ()
        sizes = [max(vector[low], vector[high]) for ran, (low, high) in pairs if vector[ran]]
        return max((size for size in sizes if not size < 0), default=None)
