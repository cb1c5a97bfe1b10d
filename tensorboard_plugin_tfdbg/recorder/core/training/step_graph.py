"""One training step as one graph of tensors, whether its ops ran eagerly, in functions, or both."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ....dialects.dialect import Dialect
from ....dialects.kinds import OpKind, Role
from ....writing.descriptions import Differentiation, Frame, Graph, Op
from ..events import Event
from ..library_folders import with_layer_line


@dataclass(eq=False, slots=True)
class Node:
    """A tensor, with the op that made it."""

    order: int
    op_type: str
    kind: OpKind
    frames: tuple[Frame, ...]
    inputs: list[Node]
    event: int  # Its position in the step.
    slot: int
    graph: Graph | None = None
    op: Op | None = None  # If there is none, it is a result of the event itself.
    layer: str | None = None
    is_discrete: bool = False
    handle_id: int | None = None  # Of the variable that it stands for, or that it has read.

    @property
    def passes_gradient(self) -> bool:
        return not (self.is_discrete or self.kind.stops_gradient)


Tensors = dict[str | int, Node]


class StepGraph:
    def __init__(self, events: Sequence[Event], dialect: Dialect) -> None:
        self.events, self.dialect = events, dialect
        self.nodes: list[Node] = []
        self._eager: Tensors = {}
        self._differentiations: list[tuple[Differentiation, Tensors]] = []  # Those in functions.
        self._in_graphs: dict[tuple[str, str], Node] = {}
        for position, event in enumerate(events):
            self._add_event(position, event)

    def differentiations_of(self, eager: Differentiation | None) -> list[tuple[Differentiation, Tensors]]:
        """The eager one, or else those in its functions, if their losses were seen. Each has the tensors it names."""
        found = self._differentiations if eager is None else [(eager, self._eager)]
        return [(asked, tensors) for asked, tensors in found if asked.loss in tensors]

    def forward_of(self, node: Node) -> Node | None:
        if node.op is None:
            return self._eager.get(self.events[node.event].forward_tensor_id)
        return node.op.forward and self._in_graphs.get(node.op.forward)

    def _add_event(self, position: int, event: Event) -> None:
        taken = [self._eager.get(key) for key in event.input_ids]
        op_type, inputs = event.op_type or "", list(filter(None, taken))
        kind, (layer, line) = self.dialect.op_kind(op_type), event.layer
        results: list[Node] = []
        if event.graph is not None:
            results = self._add_graph(position, event.graph, zip(taken, event.input_ids, strict=True))
            kind = self.dialect.op_kind("")
        for slot, output in enumerate(event.outputs):
            sources = results[slot : slot + 1] or inputs
            frames = with_layer_line(event.site.frames, line)
            node = Node(len(self.nodes), op_type, kind, frames, sources, position, slot, layer=layer)
            node.is_discrete = output.health is None and event.graph is None and kind.role is not Role.CONTAINER
            node.handle_id = event.input_ids[0] if kind.role is Role.READ else None
            self.nodes.append(node)
            self._eager[output.tensor_id] = node

    def _add_graph(self, position: int, graph: Graph, given: Iterable[tuple[Node | None, int | None]]) -> list[Node]:
        """`given` has each parameter's source, and its id. Gives the results."""
        tensors: Tensors = {}
        arguments = dict(zip(graph.parameters, given, strict=False))
        for op in graph.ops:
            taken, kind = [tensors.get(name) for name in op.inputs], self.dialect.op_kind(op.type)
            inputs, handle_id = list(filter(None, taken)), None
            if op.name in arguments:
                source, handle_id = arguments[op.name]
                inputs = [source] if source else []
            elif inputs and kind.role in (Role.READ, Role.IDENTITY) and inputs[0].kind.role is not Role.READ:
                handle_id = inputs[0].handle_id
            passed = [(one, one.handle_id if one else None) for one in taken]
            inner = [self._add_graph(position, one, passed[one.first_input :]) for one in graph.inner.get(op, ())]
            for slot in range(len(op.tensor_ids)):
                sources = [results[slot] for results in inner if slot < len(results)] or inputs
                node = Node(len(self.nodes), op.type, kind, op.frames, list(sources), position, slot, graph, op)
                node.layer, node.is_discrete, node.handle_id = op.layer, op.is_discrete, handle_id
                self.nodes.append(node)
                tensors[f"{op.name}:{slot}"] = node
                self._in_graphs.setdefault((graph.id, op.name), node)
        self._differentiations += [(one, tensors) for one in graph.differentiations]
        results = [tensors[f"{name}:0"] for name in graph.results]
        if graph.owner is not None and self.dialect.op_kind(graph.owner.type).role is Role.LOOP:
            for name, result in zip(graph.parameters, results, strict=False):
                tensors[f"{name}:0"].inputs.append(result)
        return results


def ancestors(node: Node, is_followed: Callable[[Node], bool]) -> list[Node]:
    """With itself, in their order. A node that is not followed is left out, and so is what lies behind it alone."""
    found, pending = {node}, [node]
    while pending:
        for source in pending.pop().inputs:
            if source not in found and is_followed(source):
                found.add(source)
                pending.append(source)
    return sorted(found, key=lambda one: one.order)


def descendants(node: Node, among: Iterable[Node]) -> list[Node]:
    """With itself. `among` are in their order."""
    found = {node: None}
    for other in among:
        if any(source in found for source in other.inputs):
            found[other] = None
    return list(found)
