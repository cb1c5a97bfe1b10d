"""Finds in a step's dataflow what other frameworks declare: its state, its weights' gradients, and its loss."""

from __future__ import annotations

import functools
import itertools
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from ....dialects.jax.primitives import PRODUCTS
from .. import internals
from .bodies import Body, Node, Value

_FARTHEST = 64  # Ops between a value and its update.
_ENDS_A_LOSS = ("add", "sub", "convert_element_type")


def path_name(text: str) -> str:
    """From `state.params['Dense_0']['kernel']` to `state/params/Dense_0/kernel`."""
    return "/".join(one.strip("'\"") for one in re.findall(r"'[^']*'|\"[^\"]*\"|[^.\[\]]+", text))


class Dataflow:
    """Goes back from a value to what it was made from element by element, through loops and branches."""

    def __init__(self, top: Body) -> None:
        self.top = top
        self._given: dict[Value, Value] = {}  # For the parameter of a body.
        for node in top.all_nodes():
            for body in node.bodies:
                self._given.update(zip(body.parameters, node.inputs[node.first_input :], strict=True))

    def outermost(self, value: Value) -> Value:
        while value in self._given:
            value = self._given[value]
        return value

    def sources(self, result: Value, *, through_sums: bool = False) -> Iterator[tuple[Value, int, bool]]:
        """Arguments and gradients, the nearest first. Each has its distance, and whether the model lies between."""
        pending, seen = deque([(result, 0, False)]), {result}
        while pending:
            value, distance, in_model = pending.popleft()
            node = value.node
            if value in self._given:
                earlier = [self._given[value]]
            elif node is None or is_gradient(value):
                earlier = []
                yield from [(value, distance, in_model)] * (value.constant is None)
            elif node.bodies:
                earlier = [body.results[node.outputs.index(value)] for body in node.bodies]
            else:
                is_kept = node.type not in PRODUCTS and distance < _FARTHEST
                is_sum = through_sums and node.type == "reduce_sum" and bool(value.aval.shape or distance)
                sizes = ((one, getattr(one.aval, "size", 0)) for one in node.inputs if is_kept)
                earlier = [one for one, size in sizes if is_sum or size == value.aval.size]
                distance, in_model = distance + 1, in_model or node.is_differentiated
            pending += [(one, distance, in_model) for one in dict.fromkeys(earlier) if one not in seen]
            seen.update(earlier)

    def gradient_behind(self, result: Value) -> Value | None:
        """It may be those of the batch's rows, which are summed."""
        found = (value for sums in (False, True) for value, _, _ in self.sources(result, through_sums=sums))
        return next(filter(is_gradient, found), None)

    def after_gradients(self) -> set[Value]:
        """The values of the outermost body that depend on a gradient in any way."""
        found: set[Value] = set()
        for node in self.top.nodes:
            inner = (one for body in node.bodies for one in body.all_nodes())
            if node.is_transposed or not found.isdisjoint(node.inputs) or any(one.is_transposed for one in inner):
                found.update(node.outputs)
        return found


def is_gradient(value: Value) -> bool:
    return value.node is not None and (value.node.is_transposed or value.node.source.is_zero_gradient)


def find_state(flow: Dataflow, names: Sequence[str], result_names: Sequence[str]) -> dict[int, int]:
    """For each argument that comes back as a result, changed or not, the position of that."""
    top, places = flow.top, {value: place for place, value in enumerate(flow.top.parameters)}
    candidates = []
    for slot, result in enumerate(top.results):
        for value, distance, in_model in flow.sources(result):
            if value in places and internals.is_like(value.aval, result.aval):
                shared = _shared_ending(names[places[value]], result_names[slot])
                is_of_a_tree = "/" in names[places[value]]
                if not in_model or (shared and is_of_a_tree):  # A residual or a reconstruction is no new state.
                    candidates.append((distance, -shared, places[value], slot))
    state: dict[int, int] = {}
    taken: set[int] = set()
    for *_, place, slot in sorted(candidates):
        if place not in state and slot not in taken:
            state[place] = slot
            taken.add(slot)
    return state


def find_differentiated(flow: Dataflow, names: Sequence[str], result_names: Sequence[str]) -> dict[int, int]:
    """Of a function that returns gradients: for each argument, the position of its own."""
    top, found = flow.top, dict[int, int]()
    for slot, result in enumerate(top.results):
        if result.is_float and flow.gradient_behind(result) is not None:
            free = (place for place in range(len(names)) if place not in found)
            fitting = [place for place in free if internals.is_like(top.parameters[place].aval, result.aval)]
            if fitting:
                found[max(fitting, key=lambda place: _shared_ending(names[place], result_names[slot]))] = slot
    return found


def _shared_ending(name: str, other: str) -> int:
    pairs = zip(reversed(name.split("/")), reversed(other.split("/")), strict=False)
    return next((count for count, (one, two) in enumerate(pairs) if one != two), name.count("/") + 1)


def find_gradients(flow: Dataflow, updates: Mapping[int, int]) -> dict[int, Value]:
    """By the position of the weight. An optimizer's moments are updated by gradients too, but only it reads them."""
    top = flow.top
    in_model = {
        flow.outermost(value)
        for node in top.all_nodes()
        if node.is_differentiated and not node.is_transposed
        for value in node.inputs
    }
    floats = {place: top.results[slot] for place, slot in updates.items() if top.results[slot].is_float}
    found = {place: flow.gradient_behind(result) for place, result in floats.items()}
    return {
        place: gradient
        for place, gradient in found.items()
        if gradient and gradient.node and (top.parameters[place] in in_model or gradient.node.source.is_zero_gradient)
    }


def find_losses(top: Body, gradients: Mapping[int, Value]) -> dict[int, Value]:
    """For each gradient, the loss that it is of."""
    starts: dict[Node, tuple[Body, Node | None]] = {}  # For each node, where its backward pass began.
    for body in top.family():
        first = None
        for node in body.nodes:
            if node.is_differentiated and not node.is_transposed:
                first = None
            elif node.is_transposed and first is None and node.forward is not node:
                first = node.forward
            starts[node] = body, first
    by_start = functools.cache(_loss_after)
    found = {place: by_start(*starts[gradient.node]) for place, gradient in gradients.items() if gradient.node}
    return {place: loss for place, loss in found.items() if loss is not None}


def _loss_after(body: Body, first: Node | None) -> Value | None:
    """A backward pass begins with the last op that is more than a sum."""
    if first is None or first not in body.nodes:
        return None
    loss, reached = None, set(first.outputs)
    for node in itertools.takewhile(lambda one: not one.is_transposed, body.nodes[body.nodes.index(first) :]):
        follows = node.is_differentiated and node.forward is None and not reached.isdisjoint(node.inputs)
        if node is first or (follows and (loss is None or node.type in _ENDS_A_LOSS)):
            reached.update(node.outputs)
            loss = next((one for one in node.outputs if one.is_float and not one.aval.shape), loss)
    return loss
