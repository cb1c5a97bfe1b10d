"""The ops around one event, in the same call and loop iteration. Its size does not depend on the graph's."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from ...diagnosis.navigator import Navigator, Value
from ...store.refs import OpRef, Ref, TraceRef, parse_ref
from ..event_details import consumers_of, inputs_of, link_to
from ..replies import Link
from .replies import Edge, GraphNode, Neighbourhood

Side = Literal["inputs", "consumers"]

MAX_NODES = 120  # Laying out more takes the browser too long.
_DEPTH, _DEPTH_ON_PATH = 2, 5
_UNASKED_NODES = 24
_FAN, _FAN_PER_OPENING = 4, 12


@dataclass
class _Node:
    id: str
    link: Link
    ref: Ref | None
    sides: dict[Side, tuple[list[_Node], int]] | None = None


class _Search:
    def __init__(self, navigator: Navigator, path: Collection[str]) -> None:
        self._navigator, self._path = navigator, path
        self.shown: dict[str, _Node] = {}

    def node(self, link: Link, unnamed_id: str) -> _Node:
        ref = parse_ref(link.ref or "")
        # An op that left no trace has a ref for each event that it was reached from.
        node_id = f"o{ref.number}" if isinstance(ref, OpRef) else link.ref or unnamed_id
        return self.shown.get(node_id) or _Node(node_id, link, ref)

    def neighbours(self, node: _Node, side: Side) -> tuple[list[_Node], int]:
        """The most telling first, and how many there are."""
        if node.ref is None:
            return [], 0
        if node.sides is None:
            inputs, input_count = inputs_of(self._navigator, node.ref)
            users, user_count = consumers_of(self._navigator, node.ref)
            consumers = [link_to(self._navigator, Value(user)) for user in users]
            node.sides = {
                "inputs": self._ranked(node, inputs, input_count),
                "consumers": self._ranked(node, consumers, user_count),
            }
        return node.sides[side]

    def spread(self, centre: _Node) -> None:
        self.shown[centre.id] = centre
        pending: deque[tuple[_Node, Side, int]] = deque([(centre, "inputs", 1), (centre, "consumers", 1)])
        while pending:
            node, side, depth = pending.popleft()
            for other in self.neighbours(node, side)[0][: _FAN * (2 if depth == 1 else 1)]:
                is_near = depth == 1 or (depth <= _DEPTH and len(self.shown) < _UNASKED_NODES and _has_values(other))
                if other.id not in self.shown and (is_near or (depth <= _DEPTH_ON_PATH and self._is_on_path(other))):
                    self.shown[other.id] = other
                    # An op that only hands a value on is not worth a level.
                    pending.append((other, side, depth + (depth > 1 or _has_values(other) or len(self.shown) > _FAN)))

    def open(self, node_id: str, side: Side, times: int) -> None:
        others = self.neighbours(self.shown[node_id], side)[0] if node_id in self.shown else []
        hidden = [other for other in others if other.id not in self.shown]
        self.shown.update((other.id, other) for other in hidden[: min(times * _FAN_PER_OPENING, self.room)])

    @property
    def room(self) -> int:
        return max(0, MAX_NODES - len(self.shown))

    def _ranked(self, node: _Node, links: list[Link], count: int) -> tuple[list[_Node], int]:
        nodes = {(found := self.node(link, f"{node.id}.{i}")).id: found for i, link in enumerate(links)}
        ranked = sorted(nodes.values(), key=lambda other: (not self._is_on_path(other), not _is_bad(other)))
        return ranked, count - len(links) + len(ranked)

    def _is_on_path(self, node: _Node) -> bool:
        if node.link.ref in self._path:
            return True
        # Paths leave out the ops that have no values.
        inner = isinstance(node.ref, OpRef) and bool(self._path)
        return inner and node.ref is not None and self._leads_along_path(node.ref)

    def _leads_along_path(self, ref: Ref) -> bool:
        navigator = self._navigator
        if not any(value and str(value.ref) in self._path for value in navigator.inputs(ref, _FAN_PER_OPENING)):
            return False
        written = f"o{ref.number}" if isinstance(ref, OpRef) else ""
        is_named = any(step.startswith((f"{written}t", f"{written}e")) for step in self._path)
        return is_named or any(str(user) in self._path for user in navigator.consumers(ref, _FAN_PER_OPENING))

    def describe(self, node: _Node) -> GraphNode:
        navigator, link, ref = self._navigator, node.link, node.ref
        op = navigator.op(ref) if ref else None
        slot = navigator.recording.traces.site_of(ref.index).slot if isinstance(ref, TraceRef) else None
        hidden = {}
        for side in ("inputs", "consumers"):
            others, count = self.neighbours(node, side)
            unseen = sum(other.id not in self.shown for other in others)
            hidden[side] = (count - len(others) + unseen, unseen > 0 and self.room > 0)
        return GraphNode(
            id=node.id,
            link=link,
            slot=slot if op and op.output_count > 1 else None,
            graph_name=op.graph.name if op else None,
            backward=ref is not None and navigator.is_backward(ref),
            on_path=self._is_on_path(node),
            hidden_inputs=hidden["inputs"][0],
            hidden_consumers=hidden["consumers"][0],
            opens_inputs=hidden["inputs"][1],
            opens_consumers=hidden["consumers"][1],
        )


def _has_values(node: _Node) -> bool:
    return node.link.health is not None


def _is_bad(node: _Node) -> bool:
    return node.link.health is not None and node.link.health.finite is False


def neighbourhood(
    navigator: Navigator, ref: Ref, path: Collection[str], opened: Mapping[tuple[str, Side], int]
) -> Neighbourhood:
    """`path` holds the refs of the finding. `opened` says how often the user asked for more of a node, in order."""
    search = _Search(navigator, path)
    centre = search.node(link_to(navigator, Value(ref)), "")
    search.spread(centre)
    for (node_id, side), times in opened.items():
        search.open(node_id, side, times)
    edges: dict[tuple[str, str], None] = {}
    for node in search.shown.values():
        edges.update({(other.id, node.id): None for other in search.neighbours(node, "inputs")[0]})
        edges.update({(node.id, other.id): None for other in search.neighbours(node, "consumers")[0]})
    return Neighbourhood(
        centre=centre.id,
        nodes=list(map(search.describe, search.shown.values())),
        edges=[
            Edge(start=start, end=end) for start, end in edges if start != end and {start, end} <= search.shown.keys()
        ],
    )
