"""Finds the nodes that belong to derivatives, and the node that each differentiates.

JAX gives them the traceback of that node. Most are transposed, but some run along with it, such as the 0.5 / sqrt(x).
"""

from __future__ import annotations

import bisect
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping

from ....dialects.jax.primitives import REARRANGING
from .bodies import Body, Node, Value

Primals = Mapping[Hashable, list[Node]]  # By the key of their source, in their order.
_LINEAR = REARRANGING | {"convert_element_type", "add", "sub", "neg", "reduce_sum", "slice", "pad", "iota"}
# Each is a function by itself, so what follows it is its derivative even in forward mode, where any op may take that.
_STEEP = ("sqrt", "rsqrt", "cbrt", "acos", "asin", "acosh", "atanh")


def link_derivatives(body: Body, earlier: Primals, *, is_taped: bool) -> Primals:
    """`earlier` are those of calls of which this one may be the gradient. `is_taped`: its own is a later call."""
    _link_residuals(body, [is_taped] * len(body.results))
    primals, touching = defaultdict[Hashable, list[Node]](list), defaultdict[tuple[Hashable, Value], list[Node]](list)
    cursor = math.inf  # The backward pass visits the forward nodes in reverse.
    for node in body.all_nodes():
        key = node.source.key
        if not node.is_transposed:
            if node.forward is None:
                primals[key].append(node)
                for value in (*node.inputs, *node.outputs):
                    touching[key, value].append(node)
                cursor = math.inf
            continue
        made = (one.node for one in node.inputs if one.node and not one.node.is_transposed)
        near = [one.forward for one in made if one.forward and one.source.key == key]
        near = near or [other for one in node.inputs for other in touching.get((key, one), ())]
        node.forward = _most_likely(node, near or primals.get(key) or earlier.get(key, []), cursor) or node
        if node.forward is not node:  # Or it is of a rule of the program's own, and is itself what to look at.
            cursor = max(one.order for one in (node.forward, *_last_inside(node.forward)))
    for node in body.all_nodes():  # A rule's faults belong to the line that calls its function.
        if node.forward is not None and node.forward.forward is node.forward and node.source.rule_depth is not None:
            node.source = node.source._replace(frames=node.source.frames[: node.source.rule_depth])
    return primals


def _last_inside(node: Node) -> list[Node]:
    return [inner for body in node.bodies for inner in body.all_nodes()][-1:]


def _most_likely(node: Node, candidates: list[Node], cursor: float) -> Node | None:
    end = bisect.bisect(candidates, cursor, key=lambda one: one.order) or len(candidates)
    last = [one for one in candidates[max(0, end - 8) : end] if bool(one.bodies) == bool(node.bodies)]
    group = [one for one in last if one.source.scopes == last[-1].source.scopes]
    alike = node.type == "convert_element_type"
    return max(
        group, key=lambda one: (one.type == node.type if alike else one.type not in _LINEAR, one.order), default=None
    )


def _link_residuals(body: Body, saved: list[bool]) -> None:
    """`saved` tells which results only a backward pass takes."""
    principal: dict[Node, Node] = {}  # For a node that follows a curved one of the same source, that one.
    previous = None
    for node in (node for node in body.nodes if node.is_differentiated and not node.is_transposed):
        if previous is not None and previous.source.key == node.source.key and not node.bodies:
            principal[node] = previous
        else:
            previous = None
        if previous is None and node.type not in _LINEAR:
            previous = node
    uses = defaultdict[Value, list[bool]](list)
    for result, is_saved in zip(body.results, saved, strict=True):
        uses[result].append(is_saved)

    def is_for_gradient(value: Value) -> list[bool]:
        return [*uses[value], *(one.is_transposed or one.forward is not None for one in value.users)]

    for node in reversed(body.nodes):
        takers = [one for value in node.outputs for one in is_for_gradient(value)]
        is_tangent = node in principal and principal[node].type in _STEEP and node.type != "convert_element_type"
        if is_tangent or (node in principal and takers and all(takers)):
            node.forward = principal[node]
        elif node.source.rule_depth is not None and not node.is_transposed and takers and all(takers):
            node.forward = node
        for inner in node.bodies:
            only_saved = [bool(own := is_for_gradient(value)) and all(own) for value in node.outputs]
            _link_residuals(inner, [one and place >= len(node.carry) for place, one in enumerate(only_saved)])
    nearest: dict[Node, Node] = {}  # One line of a library may run several curved ops, as eigh does.
    for node, first in principal.items():
        if node.forward is first:
            node.forward = nearest.get(first, first)
        elif node.type not in _LINEAR and node.forward is None:
            nearest[first] = node
