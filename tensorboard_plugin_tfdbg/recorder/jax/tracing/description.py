"""Describes a jaxpr as a `Graph`, in which its state is variables that are read and written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ....dialects.jax.dialect import LOOP_BODY
from ....dialects.jax.primitives import ARGUMENT, CONSTANT, READ, RESULT, UPDATE, WRITE
from ....writing.descriptions import EAGER_CONTEXT, Differentiation, Frame, Graph, Op, Site, Weight, new_tensor_ids
from ...core.library_folders import with_layer_line
from .bodies import Body, Node, Value
from .sources import Source

_NOWHERE = Source()


@dataclass
class Signature:
    """What a function's arguments and results are to the program. All go by their position."""

    names: Sequence[str]
    handles: dict[int, int] = field(default_factory=dict)  # Of the arguments that are variables.
    updates: dict[int, int] = field(default_factory=dict)  # For those that come back, the result.
    gradients: dict[int, Value] = field(default_factory=dict)
    losses: dict[int, Value] = field(default_factory=dict)  # That those are of.
    data: list[int] = field(default_factory=list)
    saved: list[int] = field(default_factory=list)  # The results that are only for a gradient.

    @property
    def arguments(self) -> list[int]:
        """In the order of the graph's parameters."""
        return list(dict.fromkeys([*self.data, *range(len(self.names))]))

    def results(self, count: int) -> tuple[list[int], list[int]]:
        """The program's own, and the others, which follow those among the graph's."""
        others = dict.fromkeys([*self.updates.values(), *self.saved])
        return [slot for slot in range(count) if slot not in others], list(others)


def describe(name: str, body: Body, signature: Signature, caller: tuple[Frame, ...], device: str) -> Graph:
    """It gives each node its op, and each value its site."""
    graph = Graph(name, EAGER_CONTEXT)
    _Describer(graph, caller, device).add_function(body, signature)
    return graph


def reference(value: Value) -> str:
    assert value.site is not None
    return f"{value.site.op.name}:{value.site.slot}"


class _Describer:
    def __init__(self, graph: Graph, caller: tuple[Frame, ...], device: str) -> None:
        self._graph, self._caller, self._device = graph, caller, device
        self._names = Counter[str]()
        self._unread: dict[Value, Op] = {}  # Variables, with their handles.

    def add_function(self, body: Body, signature: Signature) -> None:
        graph, handles = self._graph, {}
        for place in signature.arguments:
            value, op = body.parameters[place], self._add(ARGUMENT, name=signature.names[place])
            graph.parameters.append(op.name)
            if place in signature.handles:
                handles[place] = self._unread[value] = op
            else:
                self._place(value, op)
        self._add_nodes(body)
        for place, slot in signature.updates.items():
            value = body.results[slot]
            if value is not body.parameters[place]:
                op_type, source = UPDATE if place in signature.gradients else WRITE, _source_of(value)
                self._add(op_type, [f"{handles[place].name}:0", self._take(value, source)], source, outputs=0)
        own, others = signature.results(len(body.results))
        self._add_results([body.results[slot] for slot in (*own, *others)])
        graph.returned, graph.arguments = len(own), len(signature.data)
        _add_differentiations(body, signature)

    def _add_body(self, body: Body, owner: Node) -> None:
        """A loop's results go to the parameters at the same place, so those that no iteration takes get dummies."""
        assert owner.op is not None
        for value in _in_loop_order(owner, body.parameters):
            op = self._add(ARGUMENT, source=owner.source)
            self._graph.parameters.append(op.name)
            if value is not None:
                self._place(value, op)
        self._add_nodes(body)
        self._add_results(body.results)

    def _add_nodes(self, body: Body) -> None:
        for node in body.nodes:
            given = node.inputs[node.first_input :]
            taken = [*node.inputs[: node.first_input], *_in_loop_order(node, given)]
            if node.type == "while":
                del taken[: node.first_input]
            inputs = [self._take(one, node.source) if one else self._dummy(node) for one in taken]
            if node.type == "integer_pow":
                exponent = np.float32(node.params["y"])
                node.exponent = Value(exponent, constant=exponent)
                inputs.append(self._take(node.exponent, node.source))
            op = node.op = self._add(node.type, inputs, node.source, len(node.outputs))
            op.is_discrete = not any(one.is_float for one in node.outputs)
            for slot, value in enumerate(node.outputs):
                self._place(value, op, slot)
            if node.forward is not None and (site := _site_of(node.forward)) is not None:
                op.forward = site.graph.id, site.op.name
            for inner in node.bodies:
                name = LOOP_BODY if node.type in ("scan", "while") else f"{node.type} body"
                graph = Graph(name, self._graph, op, first_input=int(node.type == "cond"))
                self._graph.inner.setdefault(op, []).append(graph)
                _Describer(graph, self._caller, self._device)._add_body(inner, node)

    def _add_results(self, values: Sequence[Value]) -> None:
        sources = ((value, _source_of(value)) for value in values)
        self._graph.results = [self._add(RESULT, [self._take(*pair)], pair[1]).name for pair in sources]

    def _take(self, value: Value, user: Source) -> str:
        """A variable is read, and a constant written, at the line that first needs it."""
        if value in self._unread:
            self._place(value, self._add(READ, [f"{self._unread.pop(value).name}:0"], user))
        elif value.site is None:
            self._place(value, self._add(CONSTANT, source=user))
        return reference(value)

    def _dummy(self, node: Node) -> str:
        return f"{self._add(CONSTANT, source=node.source).name}:0"

    def _add(
        self, op_type: str, inputs: Sequence[str] = (), source: Source = _NOWHERE, outputs: int = 1, name: str = ""
    ) -> Op:
        name = name or "/".join(filter(None, (source.layer, op_type)))
        while self._names[name]:
            self._names[name] += 1
            name = f"{name}_{self._names[name] - 1}"
        self._names[name] = 1
        frames = with_layer_line(self._caller + source.frames, source.layer_line)
        self._graph.ops.append(Op(name, op_type, list(inputs), new_tensor_ids(outputs), frames, layer=source.layer))
        return self._graph.ops[-1]

    def _place(self, value: Value, op: Op, slot: int = 0) -> None:
        dtype, shape = getattr(value.aval, "dtype", None), getattr(value.aval, "shape", None)
        value.site = Site(self._graph, op, slot, dtype, shape, self._device)


def _in_loop_order(node: Node, values: Sequence[Value]) -> list[Value | None]:
    if node.type not in ("scan", "while"):
        return list(values)
    start, stop = node.carry.start, node.carry.stop
    return [*values[start:stop], *[None] * (len(node.outputs) - len(node.carry)), *values[:start], *values[stop:]]


def _site_of(node: Node) -> Site | None:
    return node.outputs[0].site if node.outputs else None


def _source_of(value: Value) -> Source:
    return value.node.source if value.node else _NOWHERE


def _add_differentiations(body: Body, signature: Signature) -> None:
    by_loss: dict[Value, dict[Weight, str | int | None]] = {}
    for place, loss in signature.losses.items():
        gradient, aval = signature.gradients[place], body.parameters[place].aval
        assert gradient.node is not None and gradient.site is not None and loss.site is not None
        weight = Weight(signature.handles[place], signature.names[place], aval.shape, aval.dtype.name)
        if gradient.node.source.is_zero_gradient:
            by_loss.setdefault(loss, {})[weight] = None
        elif gradient.site.graph is loss.site.graph:
            by_loss.setdefault(loss, {})[weight] = reference(gradient)
    for loss, gradients in by_loss.items():
        assert loss.site is not None
        loss.site.graph.differentiations.append(Differentiation(reference(loss), gradients))
