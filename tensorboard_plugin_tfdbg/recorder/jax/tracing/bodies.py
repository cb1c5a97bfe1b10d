"""A jaxpr as nodes and values. Nested calls are spread out, so only loops, branches and `shard_map` have bodies."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ....dialects.jax.dialect import JAX
from ....dialects.jax.primitives import RELU
from ....dialects.kinds import OpKind
from ....writing.descriptions import Op, Site
from .. import internals
from .sources import Source, source_of

_CALLS = {
    **dict.fromkeys(("jit", "remat2"), "jaxpr"),
    **dict.fromkeys(("closed_call", "call", "custom_jvp_call", "custom_vjp_call"), "call_jaxpr"),
}


@dataclass(eq=False, slots=True)
class Value:
    aval: Any
    node: Node | None = None
    constant: Any = None
    users: list[Node] = field(default_factory=list)
    site: Site | None = None  # Once it is described.

    @property
    def is_float(self) -> bool:
        return is_float(getattr(self.aval, "dtype", None))

    @property
    def is_measurable(self) -> bool:
        return self.is_float and self.aval.size > 0

    @property
    def number(self) -> float | None:
        """If it is a constant that is one real number throughout."""
        if self.node is not None and self.node.type in ("convert_element_type", "broadcast_in_dim"):
            return self.node.inputs[0].number
        is_number = self.constant is not None and not self.aval.shape and _is_real(self.aval.dtype)
        return float(self.constant) if is_number else None


@dataclass(eq=False)
class Node:
    type: str
    inputs: list[Value]
    source: Source
    order: int
    equation: Any = None
    function: Callable[..., Sequence[Any]] | None = None  # If it has no equation.
    outputs: list[Value] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    condition: Body | None = None  # Of a `while`.
    first_input: int = 0  # The one that the first parameter of a body receives.
    carry: range = range(0)  # The parameters of a loop's body that its first results replace.
    is_live: bool = True
    forward: Node | None = None  # If it is part of a derivative, the node that it differentiates.
    op: Op | None = None  # Once it is described.
    exponent: Value | None = None  # Likewise, of an `integer_pow`.

    @property
    def kind(self) -> OpKind:
        return JAX.op_kind(self.type)

    @property
    def params(self) -> Mapping[str, Any]:
        return self.equation.params if self.equation else {}

    @property
    def has_effects(self) -> bool:
        return self.equation is not None and internals.side_effects(self.equation)

    @functools.cached_property
    def is_transposed(self) -> bool:
        return self.source.is_under("transpose")

    @functools.cached_property
    def is_differentiated(self) -> bool:
        return self.source.is_under("jvp")

    @functools.cached_property
    def in_optimizer(self) -> bool:
        return any(JAX.frame_kind(file, function).in_optimizer for file, _, function in self.source.frames)

    def starts_from(self, constant: Value) -> bool:
        """As a maximum does from -Inf, which then changes nothing."""
        return (self.type, constant.number) in (("max", -np.inf), ("min", np.inf))

    def apply(self, inputs: Sequence[Any], **params: Any) -> list[Any]:
        if self.function is not None:
            return list(self.function(*inputs))
        return internals.bind(self.equation, inputs, {**self.params, **params}, self.source.name_stack)


@dataclass(eq=False)
class Body:
    parameters: list[Value]
    nodes: list[Node] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)

    def all_nodes(self) -> Iterator[Node]:
        for node in self.nodes:
            yield node
            for body in node.bodies:
                yield from body.all_nodes()

    def family(self) -> Iterator[Body]:
        yield self
        yield from (body for node in self.all_nodes() for body in node.bodies)


@functools.cache
def is_float(dtype: Any) -> bool:
    return dtype is not None and bool(jnp.issubdtype(dtype, jnp.inexact))


def _is_real(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, jnp.floating) or jnp.issubdtype(dtype, jnp.integer))


def body_of(jaxpr: Any, outer: Source) -> Body:
    return _Reader().body(jaxpr, outer)


class _Reader:
    def __init__(self) -> None:
        self._orders = itertools.count()

    def body(self, jaxpr: Any, outer: Source) -> Body:
        body = Body([Value(one.aval) for one in jaxpr.invars])
        body.results = self._spread(body, jaxpr, body.parameters, outer)
        needed = set(body.results)
        for node in reversed(body.nodes):
            node.is_live = node.has_effects or not needed.isdisjoint(node.outputs)
            needed.update(node.inputs if node.is_live else ())
        return body

    def _spread(self, body: Body, closed: Any, inputs: Sequence[Value], outer: Source) -> list[Value]:
        jaxpr = getattr(closed, "jaxpr", closed)
        values = dict(zip(jaxpr.invars, inputs, strict=True))
        constants = zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True)
        values.update((name, Value(name.aval, constant=constant)) for name, constant in constants)

        def read(atom: Any) -> Value:
            return Value(atom.aval, constant=atom.val) if isinstance(atom, internals.Literal) else values[atom]

        for equation in jaxpr.eqns:
            source, taken = source_of(equation.source_info).within(outer), list(map(read, equation.invars))
            add = self._add_call if equation.primitive.name in _CALLS else self._add_equation
            values.update(zip(equation.outvars, add(body, equation, taken, source), strict=True))
        return list(map(read, jaxpr.outvars))

    def _add_call(self, body: Body, equation: Any, inputs: list[Value], source: Source) -> list[Value]:
        """It becomes what JAX would lower it to, since nothing differentiates it again."""
        params = equation.params

        def constrained(values: list[Value], shardings: Sequence[Any]) -> list[Value]:
            for place, sharding in enumerate(shardings):
                if internals.is_specified(sharding):
                    node = Node("sharding_constraint", [values[place]], source, next(self._orders))
                    node.function = lambda one, to=sharding: [jax.lax.with_sharding_constraint(one, to)]
                    (values[place],) = _append(body, node, [values[place].aval])
            return values

        if params.get("differentiated") and np.any(params["prevent_cse"]) and inputs:
            barrier = Node("optimization_barrier", inputs, source, next(self._orders))
            barrier.function = lambda *values: jax.lax.optimization_barrier(values)
            inputs = _append(body, barrier, [one.aval for one in inputs])
        inputs = constrained(inputs, params.get("in_shardings", ()))
        if equation.primitive.name == "custom_jvp_call":  # A rule calls its own function, for the result.
            source = source._replace(rule_depth=None)
        results = self._spread(body, params[_CALLS[equation.primitive.name]], inputs, source)
        return constrained(results, params.get("out_shardings", ()))

    def _add_equation(self, body: Body, equation: Any, inputs: list[Value], source: Source) -> list[Value]:
        name, params = equation.primitive.name, equation.params
        is_relu = name == "max" and any(one.number == 0 for one in inputs) and inputs[0].is_float
        node = Node(RELU if is_relu else name, inputs, source, next(self._orders), equation)
        inner: Sequence[Any] = ()
        if name == "scan":
            inner, node.carry = (
                [params["jaxpr"]],
                range(params["num_consts"], params["num_consts"] + params["num_carry"]),
            )
        elif name == "while":
            inner, node.first_input = [params["body_jaxpr"]], params["cond_nconsts"]
            node.condition = self.body(params["cond_jaxpr"], source)
            node.carry = range(params["body_nconsts"], len(inputs) - node.first_input)
        elif name == "cond":
            inner, node.first_input = params["branches"], 1
        elif name == "shard_map":
            inner = [params["jaxpr"]]
        node.bodies = [self.body(one, source) for one in inner]
        return _append(body, node, [one.aval for one in equation.outvars])


def _append(body: Body, node: Node, avals: Sequence[Any]) -> list[Value]:
    node.outputs = [Value(aval, node) for aval in avals]
    for value in node.inputs:
        value.users.append(node)
    body.nodes.append(node)
    return list(node.outputs)
