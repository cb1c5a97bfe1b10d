"""Plain descriptions of graphs, ops and tensors, which hold on to nothing of a framework's."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..formats.health import Health

Frame = tuple[str, int, str]  # File, line and function.
Shape = tuple[int | None, ...] | None

_graph_numbers = itertools.count()
_tensor_ids = itertools.count(1)


@dataclass(eq=False, slots=True)
class Op:
    name: str
    type: str
    inputs: list[str]  # As "op:slot".
    tensor_ids: Sequence[int]
    frames: tuple[Frame, ...]  # Outermost first.
    forward: tuple[str, str] | None = None  # The graph id and the name of the op that it differentiates.
    layer: str | None = None  # The name of the framework's layer that ran it.
    is_discrete: bool = False  # Its results are integers, truth values or text.


class Weight(NamedTuple):
    handle_id: int
    name: str | None
    shape: tuple[int | None, ...]
    dtype: str
    is_sparse: bool = False  # Its gradient covers only some of its rows.


class Differentiation(NamedTuple):
    """The program has asked for the gradient of a loss. A tensor is "op:slot" in a graph, and else its id."""

    loss: str | int
    gradients: Mapping[Weight, str | int | None]  # None where the framework gave none.


@dataclass(eq=False)
class Graph:
    """A function has one for each place that calls it, so that every link between graphs is exact."""

    name: str
    outer: Graph | None = None
    owner: Op | None = None
    first_input: int = 0  # Which input of the owner its first parameter receives.
    id: str = field(default_factory=lambda: f"graph-{next(_graph_numbers)}")
    time: float = field(default_factory=time.time)
    ops: list[Op] = field(default_factory=list)
    inner: dict[Op, list[Graph]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    returned: int = 0
    arguments: int = 0  # How many parameters are no captures.
    variables: dict[str, str] = field(default_factory=dict)  # For a variable's op, the first graph that had it.
    differentiations: list[Differentiation] = field(default_factory=list)
    in_dataset: bool = False
    has_true_shapes: bool = True  # Those that the framework inferred for its tensors are sure to be right.

    def family(self) -> Iterator[Graph]:
        yield self
        for graph in itertools.chain.from_iterable(self.inner.values()):
            yield from graph.family()


EAGER_CONTEXT = Graph("", None)  # What top-level functions are nested in.


@dataclass(frozen=True, eq=False)
class Site:
    """A tensor of a graph."""

    graph: Graph
    op: Op
    slot: int = 0
    dtype: Any = None  # The framework's own. The recorder reads its `name`, and the writer nothing.
    shape: Shape = None
    device: str = ""
    is_scratch: bool = False  # Memory that nobody may have filled, so its values mean nothing.


class Output(NamedTuple):
    """A result of an eager op or of a call."""

    tensor_id: int
    device: str
    health: Health | None


TensorPath = tuple[object, ...]


def path_of(graph: Graph, op_name: str, slot: int) -> TensorPath:
    """Equal for the same tensor in two copies of a function."""
    path: TensorPath = (op_name, slot)
    while graph.owner is not None and graph.outer is not None:
        path, graph = (graph.owner.name, graph.outer.inner[graph.owner].index(graph), *path), graph.outer
    return graph.name, *path


def new_tensor_ids(count: int) -> list[int]:
    return list(itertools.islice(_tensor_ids, count))
