"""Evaluates a body under a trace, along with its log."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from ...core.log_layout import Nested
from .. import internals
from ..tracing.bodies import Body, Node, Value
from . import keys
from .log_plan import LogPlan, Wanted

Arrays = list[Any]


class Evaluation:
    """A trial changes `apply` and `constant`."""

    def __init__(self, *, is_repeat: bool) -> None:
        """`is_repeat`: it is not the program's own call, so it prints nothing."""
        self._is_repeat = is_repeat

    def apply(self, node: Node, inputs: Arrays) -> Arrays:
        return node.apply(inputs)

    def constant(self, value: Value, user: Node | None) -> Any:
        return value.constant

    def results(self, body: Body, arguments: Sequence[Any]) -> Arrays:
        return self.run(LogPlan(body, Wanted()), arguments)[0]

    def run(self, plan: LogPlan, arguments: Sequence[Any], first: Any = 1) -> tuple[Arrays, Any]:
        body, inner = plan.body, {}
        arrays = dict(zip(body.parameters, arguments, strict=True))

        def read(value: Value, user: Node | None = None) -> Any:
            return arrays[value] if value.constant is None else self.constant(value, user)

        for node in filter(plan.wanted.runs, body.nodes):
            inputs = [read(value, node) for value in node.inputs]
            if node.bodies:
                with node.equation.ctx.manager:
                    outputs, inner[node] = self.run_inner(plan, node, inputs)
            else:
                outputs = [] if self._is_repeat and node.has_effects and not node.outputs else self.apply(node, inputs)
            arrays.update(zip(node.outputs, outputs, strict=True))
        return list(map(read, body.results)), plan.log(arrays, first, inner)

    def run_inner(self, outer: LogPlan, node: Node, inputs: Arrays) -> tuple[Arrays, Any]:
        if node.type == "cond":
            return self._branch(outer.inner[node], inputs)
        ((plan, nested),) = outer.inner[node]
        if node.type == "shard_map":
            return self._shard_map(node, plan, inputs)
        table = _Table(nested, outer.first_iterations(node))
        given = inputs[node.first_input :]
        constants, carry, slices = (
            given[: node.carry.start],
            given[node.carry.start : node.carry.stop],
            given[node.carry.stop :],
        )

        def iterate(state: tuple[Arrays, Any], sliced: Sequence[Any]) -> tuple[tuple[Arrays, Any], Arrays]:
            carried, kept = state
            results, log = self.run(plan, [*constants, *carried, *sliced], kept[0] + 1)
            return (results[: len(carry)], table.add(kept, log)), results[len(carry) :]

        if node.type == "while":
            (carry, kept), stacked = self._while(node, inputs[: node.first_input], iterate, (carry, table.empty())), []
        else:
            options = {name: node.params[name] for name in ("length", "reverse", "unroll")}
            (carry, kept), stacked = lax.scan(iterate, (carry, table.empty()), slices, **options)
        return [*carry, *stacked], kept[-1].reshape(-1)

    def _while(self, node: Node, constants: Arrays, iterate: Callable[..., Any], start: Any) -> Any:
        """Under `vmap` the condition has an answer for each row, and a row that has ended keeps its values."""

        def goes_on(state: Any) -> Any:
            assert node.condition is not None
            return jnp.asarray(self.results(node.condition, [*constants, *state[0]])[0])

        def advance(state: Any) -> Any:
            carried, kept = iterate(state, ())[0]
            if node.condition is not None and node.condition.results[0].aval.shape:
                carried = of_rows(goes_on(state), carried, state[0])
            return carried, kept

        return lax.while_loop(lambda state: goes_on(state).any(), advance, start)

    def _branch(self, plans: list[tuple[LogPlan, Nested]], inputs: Arrays) -> tuple[Arrays, Any]:
        def branch(taken: LogPlan, *arguments: Any) -> tuple[Arrays, Any]:
            results, log = self.run(taken, arguments)
            parts = [log if plan is taken else jnp.zeros(plan.layout.size, log.dtype) for plan, _ in plans]
            return results, jnp.concatenate(parts)

        results, log = lax.switch(inputs[0], [functools.partial(branch, plan) for plan, _ in plans], *inputs[1:])
        return results, log

    def _shard_map(self, node: Node, plan: LogPlan, inputs: Arrays) -> tuple[Arrays, Any]:
        """The devices' logs become one. Their loops may have kept different iterations, so then the worst stands."""
        params = node.params
        axes = tuple(name for name in params["mesh"].axis_names if name in params["newly_manual_axes"])

        def on_device(*arguments: Any) -> tuple[tuple[Any, ...], Any]:
            results, log = self.run(plan, arguments)
            merged = lax.pmax(log, axes)
            if plan.inner:
                faults = keys.is_bad(log).sum() * lax.axis_size(axes) + lax.axis_index(axes)
                worst = lax.psum(jnp.where(faults == lax.pmax(faults, axes), log, 0), axes)
                merged = jnp.where(keys.is_bad(merged).any(), worst, merged)
            return tuple(results), merged

        specs = {"in_specs": tuple(params["in_specs"]), "out_specs": (tuple(params["out_specs"]), jax.P())}
        mapped = jax.shard_map(
            on_device, mesh=params["mesh"], axis_names=set(axes), check_vma=params["check_vma"], **specs
        )
        results, log = mapped(*inputs)
        return list(results), log


def of_rows(going_on: Any, new: Arrays, old: Arrays) -> Arrays:
    masks = (lax.broadcast_in_dim(going_on, one.shape, range(going_on.ndim)) for one in new)
    return list(map(lax.select, masks, new, old))


class _Table:
    """The logs of a loop's iterations, as it carries them: their count, the next row, what has been bad, the rows."""

    def __init__(self, nested: Nested, first: int) -> None:
        self._rows, self._size, self._first = nested.rows or 1, nested.layout.size, first

    def empty(self) -> tuple[Any, ...]:
        parts = [
            ((), jnp.int32),
            ((), jnp.int32),
            ((2, self._size), bool),
            ((self._rows, self._size), keys.key_dtype()),
        ]
        return tuple(internals.varying(jnp.zeros(shape, dtype)) for shape, dtype in parts)

    def add(self, kept: tuple[Any, ...], log: Any) -> tuple[Any, ...]:
        count, row, seen, rows = kept
        bad = jnp.stack([keys.is_bad(log), keys.is_bad(log, but_for_inf=True)])
        is_kept = (count < self._first) | (bad & ~seen).any()
        following = jnp.minimum(row + is_kept.astype(row.dtype), self._rows - 1)
        return count + 1, following, seen | bad, lax.dynamic_update_index_in_dim(rows, log, row, 0)
