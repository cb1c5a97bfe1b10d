"""What the log of a body holds, and the ops that compute it."""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax.numpy as jnp
import numpy as np

from ....dialects.jax.dialect import JAX
from ....dialects.kinds import Activation
from ....formats.health import health_of_array
from ....store.index.columns import Array
from ...core.log_layout import Layout, Nested, Probe, Units
from ...core.training.units import SATURATION, sample_slices
from .. import internals
from ..tracing.bodies import Body, Node, Value
from ..tracing.sources import is_of_jax
from . import keys

_SMALL, _MOST_TOGETHER = 4096, 32  # Small tensors of one shape are stacked, since each reduction is compiled alone.
# A loop keeps its first iterations, each later one in which another value first goes bad, and its last.
_FIRST_ITERATIONS, _LATER_ITERATIONS, _MOST_STEPS = 4, 8, 64


@dataclass
class Wanted:
    probed: Collection[Value] = ()
    watched: Collection[Value] = ()  # For the history of the training alone, so they may be computed only for us.
    checked: Sequence[Value] = ()  # Only whether they are finite is of interest.
    has_units: bool = False
    has_constants: bool = False
    step_loop: Node | None = None
    needed: set[Node] = field(default_factory=set)  # For the watched ones.

    def runs(self, node: Node) -> bool:
        return node.is_live or node in self.needed


class LogPlan:
    def __init__(self, body: Body, wanted: Wanted) -> None:
        self.body, self.wanted, self.layout = body, wanted, Layout()
        self.probes: dict[Value, Probe] = {}
        self.inner: dict[Node, list[tuple[LogPlan, Nested]]] = {}
        values = [*body.parameters, *(value for node in body.nodes for value in node.outputs)]
        self._stacks = _together([one for one in values if one in wanted.probed or one in wanted.watched], _SMALL)
        for stack in self._stacks:
            for place, value in enumerate(stack, self.layout.extend(2 * len(stack))):
                assert value.site is not None
                self.probes[value] = Probe(value.site, place, place + len(stack))
        own = set(values)
        self._checks = _together([one for one in wanted.checked if one in own and one not in self.probes], math.inf)
        self.checks = slice(self.layout.extend(2 * len(self._checks)), self.layout.size)
        self._units = [one for node in body.nodes if wanted.has_units and (one := self._plan_units(node))]
        for node in (node for node in body.nodes if node.bodies and wanted.runs(node)):
            self.inner[node] = [self._plan_inner(node, inner) for inner in node.bodies]
        self.layout.watched = [probe for value, probe in self.probes.items() if value not in wanted.probed]
        entries: list[tuple[float, Probe | Nested]] = [
            (probe.site.op.tensor_ids[probe.site.slot], probe)
            for one, probe in self.probes.items()
            if one in wanted.probed
        ]
        if wanted.has_constants:
            entries += [(probe.site.op.tensor_ids[0], probe) for probe in _constant_probes(body)]
        for node, plans in self.inner.items():
            entries += [(min(node.op.tensor_ids, default=math.inf) - 0.5, nested) for _, nested in plans if node.op]
        self.layout.entries = [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]

    def _plan_units(self, node: Node) -> tuple[Value, Activation, tuple[slice, ...]] | None:
        if (activation := activation_of(node)) is None or any(node.outputs[0].aval.sharding.spec):
            return None
        value = node.outputs[0]
        if (slices := sample_slices(value.aval.shape, activation)) is None or value.site is None:
            return None
        length = slices[-1].stop if activation is Activation.RECTIFIER else 3
        self.layout.units.append(Units(value.site, self.layout.extend(length), length))
        return value, activation, slices

    def _plan_inner(self, node: Node, body: Body) -> tuple[LogPlan, Nested]:
        plan, holds_steps, rows = LogPlan(body, self.wanted), node is self.wanted.step_loop, None
        if node.type in ("scan", "while"):
            rows = max(1, min(self.first_iterations(node) + _LATER_ITERATIONS, node.params.get("length", math.inf)))
        nested = Nested(plan.layout, rows=rows, holds_steps=holds_steps)
        nested.offset = self.layout.extend(nested.size)
        return plan, nested

    def first_iterations(self, loop: Node) -> int:
        return _MOST_STEPS if loop is self.wanted.step_loop else _FIRST_ITERATIONS

    def log(self, arrays: Mapping[Value, Any], first: Any, inner: Mapping[Node, Any]) -> Any:
        parts = [keys.keys_of(first)[None]]
        for stack in self._stacks:
            rank, own = len(stack[0].aval.shape), [arrays[value] for value in stack]
            if len(stack) == 1:
                parts += [one[None] for one in keys.extremes(own, range(rank))]
            else:
                parts += keys.extremes([jnp.stack(own)], range(1, rank + 1))
        for group in self._checks:
            parts += [one[None] for one in keys.extremes([arrays[one] for one in group], range(group[0].aval.ndim))]
        parts += [_summary(arrays[value][slices], activation) for value, activation, slices in self._units]
        return internals.varying(jnp.concatenate([*parts, *(inner[node] for node in self.inner)]))


def _constant_probes(body: Body) -> Iterator[Probe]:
    """A library's NaN is left out. It would be blamed for any other that passed the same select."""
    users = {one: node for node in body.nodes for one in node.inputs if node.is_live and not node.starts_from(one)}
    for value, user in users.items():
        if value.constant is not None and value.is_float and value.site is not None:
            health = health_of_array(np.asarray(value.constant, value.aval.dtype), value.aval.dtype.name)
            if not (health.nan and is_of_jax(user.source.frames[-2:])):
                yield Probe(value.site, constant=health)


def activation_of(node: Node) -> Activation | None:
    if node.forward is not None or not node.is_live or node.in_optimizer or not node.is_differentiated:
        return None
    activation = JAX.activation(node.type, node.source.frames)
    return (
        activation if activation and node.outputs[0].is_measurable and node.outputs[0].aval.dtype.kind != "c" else None
    )


def _summary(sample: Any, activation: Activation) -> Any:
    """As `core/training/units.py` makes it on the host."""
    sample = sample.astype(jnp.float32)
    if activation is Activation.RECTIFIER:
        return keys.extremes([sample], range(sample.ndim - 1))[1]
    middle, reach = SATURATION[activation]
    saturated = jnp.sum(jnp.abs(sample - middle) > reach, dtype=jnp.float32)
    return keys.keys_of(jnp.stack([saturated, jnp.float32(sample.size), jnp.abs(sample).max()]))


def _together(values: Sequence[Value], most_elements: float) -> list[list[Value]]:
    alike: dict[Hashable, list[Value]] = defaultdict(list)
    for value in dict.fromkeys(values):
        aval = value.aval
        alike[(aval.shape, aval.dtype, aval.sharding) if aval.size <= most_elements else value].append(value)
    return [
        one[start : start + _MOST_TOGETHER] for one in alike.values() for start in range(0, len(one), _MOST_TOGETHER)
    ]


def without(layout: Layout, is_left_out: Array, *, still_watched: bool) -> Layout:
    """With the same places, but no traces of the probes that have a number among those."""

    def is_kept(probe: Probe) -> bool:
        return not (is_left_out[probe.low] or is_left_out[probe.high])

    reduced = Layout(layout.size, watched=[one for one in layout.watched if still_watched or is_kept(one)])
    reduced.units = [
        one for one in layout.units if still_watched or not is_left_out[one.offset : one.offset + one.length].any()
    ]
    for entry in layout.entries:
        if isinstance(entry, Nested):
            rows = is_left_out[entry.offset : entry.offset + entry.size].reshape(-1, entry.layout.size)
            inner = without(entry.layout, rows.max(axis=0), still_watched=still_watched)
            reduced.entries.append(dataclasses.replace(entry, layout=inner))
        elif is_kept(entry):
            reduced.entries.append(entry)
        elif still_watched:
            reduced.watched.append(entry)
    return reduced
