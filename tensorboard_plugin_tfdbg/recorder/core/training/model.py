"""What a step's graph tells of the model that one loss trains: its layers, their order, and the way to the loss."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ....dialects.kinds import Role
from ....writing.descriptions import Differentiation, Weight
from .step_graph import Node, StepGraph, Tensors, ancestors, descendants


class Names(NamedTuple):
    model: str | None
    variables: Callable[[], Mapping[int, str]]  # The program's own, by handle. It is slow.

    def of(self, weight: Weight) -> str | None:
        return weight.name or self.variables().get(weight.handle_id)


class Model:
    def __init__(self, step: StepGraph, asked: Differentiation, tensors: Tensors, names: Names) -> None:
        self.step, self.target, self.names = step, tensors[asked.loss], names
        self.missing = [weight for weight, gradient in asked.gradients.items() if gradient is None]
        self.gradients = {weight: tensors[key] for weight, key in asked.gradients.items() if key in tensors}
        self.path = ancestors(self.target, lambda node: node.passes_gradient)  # What the gradient passes through.
        by_id = {weight.handle_id: weight for weight in asked.gradients}
        reads: dict[Weight, Node] = {}
        for node in (*self.path, *step.nodes[: self.target.order]):  # Some are read only for their shape.
            if node.kind.role is Role.READ and node.handle_id in by_id:
                reads.setdefault(by_id[node.handle_id], node)
        self.reads = dict(sorted(reads.items(), key=lambda pair: pair[1].order))  # The first of each.
        self.trained = [weight for weight in self.reads if asked.gradients[weight] is not None]
        self._layers = dict(zip(step.nodes, self._layers_in_order(), strict=True))

    def name_of(self, weight: Weight) -> str:
        shape = " x ".join(map(str, weight.shape)) or "scalar"
        number = list(self.reads).index(weight) + 1 if weight in self.reads and not weight.name else 0
        return self.names.of(weight) or f"weight {number} ({shape})"

    def layer_of(self, node: Node) -> str:
        return self._layers[node]

    def is_hidden(self, node: Node) -> bool:
        return bool(self.trained) and node.order < self.reads[self.trained[-1]].order

    @functools.cached_property
    def body(self) -> list[Node]:
        """The path, without what the program computes from its data alone, such as the targets."""
        found: dict[Node, None] = {}
        for node in self.path:
            if node.layer is not None or node.kind.role is Role.READ or any(one in found for one in node.inputs):
                found[node] = None
        return list(found)

    @functools.cached_property
    def unscaled_loss(self) -> Node | None:
        """If the target is a product of which only one factor depends on the weights, that factor."""
        node = self.target
        while node.kind.role in (Role.CAST, Role.IDENTITY) and node.inputs:
            node = node.inputs[0]
        if node.kind.role is not Role.MULTIPLY:
            return None
        reads = set(self.reads.values())
        factors = [one for one in node.inputs if not reads.isdisjoint(ancestors(one, lambda one: one.passes_gradient))]
        return factors[0] if len(factors) == 1 else None

    @functools.cached_property
    def on_every_path(self) -> set[Node]:
        """From the first weight to the loss: those that no edge leaps over."""
        between = descendants(self.reads[self.trained[0]], self.path) if self.trained else []
        found, members, earliest = set(), set(between), self.target.order
        for node in reversed(between):
            if node.order <= earliest:
                found.add(node)
            earliest = min([earliest, *(source.order for source in node.inputs if source in members)])
        return found

    def _layers_in_order(self) -> list[str]:
        """A program that has no layers of the framework's has one for each matrix, with all that follows it."""
        weights = {node: weight for weight, node in self.reads.items()}
        layers, latest, numbers = [], "", itertools.count(1)
        for node in self.step.nodes:
            weight = weights.get(node)
            if weight is not None and node.layer is None and (len(weight.shape) > 1 or not latest):
                latest = self.names.of(weight) or f"layer {next(numbers)}"
            elif weight is not None and node.layer is not None:
                latest = node.layer
            layers.append((node.layer or latest).removeprefix(f"{self.names.model}/"))
        return layers
