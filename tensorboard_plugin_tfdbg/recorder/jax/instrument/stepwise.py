"""Runs a body op by op, and counts the elements of every value. Nothing large is compiled for it."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import cachetools
import jax
import jax.numpy as jnp
import numpy as np

from ....formats.health import Health, health_of_array
from ....store.index.columns import Array
from ...core.events import is_bad
from ...core.log_layout import Layout, Nested, Probe, Units
from ...core.training.units import sample_slices, summary_of
from ..internals import OURS, Run
from ..tracing.bodies import Body, Node, Value
from . import keys
from .coverage import every_value
from .evaluation import Arrays, Evaluation, of_rows
from .log_plan import LogPlan, Wanted, activation_of

_MOST_FIRST_ITERATIONS, _OPS_IN_FIRST_ITERATIONS = 32, 2048
_compiled = cachetools.LRUCache[Hashable, Any](4096)
Tap = Callable[[Node, Arrays, Arrays], None]


class Guide(NamedTuple):
    """The compiled call's own log, which tells the iterations that are worth going through."""

    plan: LogPlan
    log: Array | None

    def within(self, node: Node, branch: int = 0) -> tuple[LogPlan, dict[int, Array]]:
        plan, nested = self.plan.inner[node][branch]
        return plan, {} if self.log is None else {int(row[0]) - 1: row for row in nested.logs(self.log)}


class Outcome(NamedTuple):
    results: Arrays
    layout: Layout
    log: Array
    healths: dict[Value, Health]


def health_of(array: Any, aval: Any) -> Health:
    return health_of_array(np.asarray(array, aval.dtype), aval.dtype.name)


def can_be_read(array: Any) -> bool:
    return not isinstance(array, jax.Array) or (not array.is_deleted() and array.is_fully_addressable)


def is_outdone(constant: Value, user: Node, healths: Mapping[Value, Health | None]) -> bool:
    """Whether it is a NaN, and another input accounts for any in the result."""
    others = (healths.get(one) for one in user.inputs if one.number is None)
    return math.isnan(constant.number or 0) and any(one is not None and one.nan for one in others)


def ours(function: Callable[..., Any], **options: Any) -> Run:
    """Jitted, and never taken for the program's."""

    def named(*args: Any) -> Any:
        return function(*args)

    named.__name__ = f"{OURS}call"
    jitted: Run = jax.jit(named, **options)
    return jitted


def _once(key: Hashable, function: Callable[..., Any]) -> Any:
    if key not in _compiled:
        _compiled[key] = ours(function)
    return _compiled[key]


def apply(node: Node, inputs: Arrays) -> Arrays:
    if node.equation is None:  # A barrier or a constraint.
        return inputs
    if node.has_effects and not node.outputs:
        return []
    key = node.equation.primitive, tuple(node.params.items()), node.equation.ctx
    return list(_once(key, lambda *given: node.apply(given))(*inputs))


_of_rows = ours(of_rows)
_take = ours(lambda arrays, place: [jax.lax.dynamic_index_in_dim(one, place, keepdims=False) for one in arrays])
_put = ours(
    lambda arrays, rows, place: [a.at[place].set(b) for a, b in zip(arrays, rows, strict=True)], donate_argnums=0
)


def run(guide: Guide, arguments: Sequence[Any], tap: Tap | None = None, first: int = 1) -> Outcome:
    body, log = guide.plan.body, _Log(first)
    arrays = dict(zip(body.parameters, arguments, strict=True))
    nodes = list(filter(guide.plan.wanted.runs, body.nodes))
    uses = Counter(itertools.chain(body.results, *(node.inputs for node in nodes)))
    for value, array in arrays.items():
        log.measure(value, array)

    def read(value: Value) -> Any:
        if value.constant is not None:
            log.measure(value, value.constant)
            return value.constant
        uses[value] -= 1
        return arrays[value] if uses[value] else arrays.pop(value)

    for node in nodes:
        inputs = list(map(read, node.inputs))
        if node.exponent is not None:
            read(node.exponent)
        outputs = _run_inner(guide, node, inputs, log, tap) if node.bodies else apply(node, inputs)
        for value, array in zip(node.outputs, outputs, strict=True):
            log.measure(value, array)
            arrays[value] = array
        if guide.plan.wanted.has_units:
            log.summarise(node, outputs)
        if tap is not None:
            tap(node, inputs, outputs)
    results = list(map(read, body.results))
    return Outcome(results, *log.finish(body), log.healths)


def _run_inner(guide: Guide, node: Node, inputs: Arrays, log: _Log, tap: Tap | None) -> Arrays:
    if node.type == "cond":
        plan, rows = guide.within(node, min(max(int(inputs[0]), 0), len(node.bodies) - 1))
        outcome = run(Guide(plan, rows.get(0)), inputs[1:], tap)
        log.nest(node, Nested(outcome.layout), outcome.log)
        return outcome.results
    if node.type == "shard_map":  # Its collective ops need all devices at once.
        plan = _plan_of_all(node)
        results, own = _once(node, lambda *given: Evaluation(is_repeat=True).run_inner(plan, node, list(given)))(
            *inputs
        )
        log.nest(node, Nested(plan.inner[node][0][0].layout), keys.numbers_of(own))
        return list(results)
    return _run_loop(guide, node, inputs, log, tap)


@functools.lru_cache(maxsize=16)
def _plan_of_all(node: Node) -> LogPlan:
    return LogPlan(Body([], [node]), Wanted(every_value(node.bodies[0]), has_constants=True))


def _run_loop(guide: Guide, node: Node, inputs: Arrays, log: _Log, tap: Tap | None) -> Arrays:
    (plan, rows), body, given = guide.within(node), node.bodies[0], inputs[node.first_input :]
    constants, carry, slices = (
        given[: node.carry.start],
        given[node.carry.start : node.carry.stop],
        given[node.carry.stop :],
    )
    first = min(max(_OPS_IN_FIRST_ITERATIONS // max(1, sum(1 for _ in body.all_nodes())), 2), _MOST_FIRST_ITERATIONS)
    stacks = node.outputs[len(carry) :]
    stacked = (
        _once((node, "stacks"), lambda: [jnp.zeros(one.aval.shape, one.aval.dtype) for one in stacks])()
        if stacks
        else []
    )

    going_on: Any = True

    def places() -> Iterator[int]:
        nonlocal going_on
        if node.condition is None:
            yield from range(node.params["length"])[:: -1 if node.params["reverse"] else 1]
            return
        while np.any(np.asarray(going_on := _plainly(node.condition)(*inputs[: node.first_input], *carry)[0])):
            yield 0

    for iteration, place in enumerate(places()):
        arguments = [*constants, *carry, *(_take(slices, place) if slices else ())]
        if iteration < first or iteration in rows or iteration + 1 == node.params.get("length"):
            results, layout, own, _ = run(Guide(plan, rows.get(iteration)), arguments, tap, iteration + 1)
            log.nest(node, Nested(layout, rows=1, holds_steps=node is plan.wanted.step_loop), own)
        else:
            results = _plainly(body)(*arguments)
        carry = list(_of_rows(going_on, results, carry)) if np.ndim(going_on) else results[: len(carry)]
        stacked = _put(stacked, results[len(carry) :], place) if stacks else []
    return [*carry, *stacked]


def _plainly(body: Body) -> Any:
    return _once(body, lambda *given: Evaluation(is_repeat=True).results(body, given))


class _Log:
    def __init__(self, first: int) -> None:
        self.healths: dict[Value, Health] = {}
        self._numbers: list[Sequence[float] | Array] = [(first,)]
        self._layout = Layout()
        self._nested: list[tuple[float, Probe | Nested]] = []

    def measure(self, value: Value, array: Any) -> None:
        if value.is_float and value.site is not None and value not in self.healths:
            self.healths[value] = health_of(array, value.aval)

    def summarise(self, node: Node, outputs: Arrays) -> None:
        site, activation = node.outputs[0].site if node.outputs else None, activation_of(node)
        if site and activation and (slices := sample_slices(site.shape, activation)):
            with np.errstate(invalid="ignore"):
                summary = summary_of(np.asarray(outputs[0])[slices], activation)
            self._layout.units.append(Units(site, self._append(summary), len(summary)))

    def nest(self, node: Node, nested: Nested, log: Array) -> None:
        assert node.op is not None
        nested.offset = self._append(log)
        self._nested.append((min(node.op.tensor_ids, default=math.inf) - 0.5, nested))

    def finish(self, body: Body) -> tuple[Layout, Array]:
        entries, layout = self._nested, self._layout
        for value, health in self.healths.items():
            if value.site is not None and (not is_bad(health) or value.number is None or self._has_effect(value, body)):
                low = self._append(_extremes(health))
                probe = Probe(value.site, low, low + 1, constant=health)
                if value.node is None or value.node.is_live:
                    entries.append((value.site.op.tensor_ids[value.site.slot], probe))
                else:
                    layout.watched.append(probe)
        layout.entries = [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]
        return layout, np.concatenate(self._numbers, dtype=np.float64)

    def _has_effect(self, constant: Value, body: Body) -> bool:
        """Libraries are full of bad constants that have none, such as the NaN that a variance of nothing would be."""
        return constant in body.results or any(
            user.bodies or (is_bad(self.healths.get(one)) and (one.number is None or self._has_effect(one, body)))
            for user in constant.users
            if not (user.starts_from(constant) or is_outdone(constant, user, self.healths))
            for one in user.outputs
        )

    def _append(self, numbers: Sequence[float] | Array) -> int:
        self._numbers.append(numbers)
        return self._layout.extend(len(numbers))


def _extremes(health: Health) -> tuple[float, float]:
    """As a log has them."""
    if health.nan:
        return math.nan, math.nan
    low, high = (-math.inf if one is None else sign * one for sign, one in ((-1, health.min), (1, health.max)))
    return math.inf if health.neg_inf else low, math.inf if health.pos_inf else high
