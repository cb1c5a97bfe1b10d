"""Tells of a primitive or a library function that ran outside any jitted function of the program's."""

from __future__ import annotations

import functools
import time
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import cachetools
import jax
import numpy as np

from ...dialects.jax.primitives import REARRANGING, UPDATE
from ...formats.health import Health
from ...writing.descriptions import EAGER_CONTEXT, Frame, Graph, Output
from ..core.call_sites import CallSite
from ..core.events import Event, Listener, Moment, is_bad
from . import internals, weights
from .call_sites import extended
from .identities import id_of, identify, new_id
from .instrument import stepwise
from .programs import Computation, may_be_data
from .tracing.bodies import Node, Value
from .tracing.sources import is_of_jax, source_of

_TRIVIAL = REARRANGING | {"convert_element_type", "iota"}


class _Forward(NamedTuple):
    result: int
    tensor_ids: frozenset[int]  # Those that it took and gave, of which its gradient takes some.


_taped = cachetools.LRUCache[Hashable, deque[_Forward]](4096)  # By the lines that ran them.
_from_tape = cachetools.FIFOCache[int, None](100_000)  # The ids of results, which are no data.


class EagerOp:
    """It is one event. Only if it has made NaN or Inf is it run again, and then each of its primitives is one."""

    is_large = False

    def __init__(self, computation: Computation, arguments: Sequence[Any], site: CallSite, *, is_taped: bool) -> None:
        self._computation, self._site, self._begin = computation, site, time.time()
        self.moment: Moment | None = None
        self.is_taped = is_taped
        self.line: Frame | None = None  # That made its layer or optimizer.
        # A gradient's op runs with the traceback of its forward op.
        self._traceback = internals.running_source() if site.in_gradient else None
        self._given = arguments
        self._inputs = [one.copy() if isinstance(one, np.ndarray) else one for one in arguments]
        self.results = computation.run_plainly(*arguments)
        handle_ids, main = list(map(weights.handle_id_of, arguments)), _main_node(computation)
        is_sum = main is not None and main.type in ("add", "sub") and not (is_taped or site.in_gradient)
        self.updated = next(filter(None, handle_ids), None) if is_sum else None  # The variable that it moves.
        self._others = [place for place, key in enumerate(handle_ids) if is_taped and key is None]

    def is_ready(self) -> bool:
        return all(one.is_ready() for one in self.results if isinstance(one, jax.Array) and not one.is_deleted())

    def needs(self) -> Sequence[Any]:
        return *self._inputs, *self.results

    def events(self, audience: Sequence[Listener]) -> Iterator[Event]:
        ids, result_ids = list(map(id_of, self._given)), [identify(one, self.updated) for one in self.results]
        batch = (
            self._inputs[one] for one in self._others if ids[one] not in _from_tape and may_be_data(self._inputs[one])
        )
        first, *others = self._events(ids, result_ids)
        first.batch = next((one for one in batch if not _is_gone(one)), None)
        if self.is_taped:
            _from_tape.update(dict.fromkeys(result_ids))
        yield from (first, *others)
        if self.updated is not None:
            site, now = self._site, time.time()
            yield Event(UPDATE, site, now, now, (self.updated, result_ids[0]), moment=self.moment, layer_line=self.line)

    def _events(self, ids: list[int], result_ids: list[int]) -> Iterator[Event]:
        body = self._computation.body
        healths = _healths(body.results, self.results)
        given = _healths(body.parameters, self._inputs) if any(map(is_bad, healths)) else []
        main = _main_node(self._computation)
        is_new = bool(given) and not any(one and one.nan for one in given) and self._computation.is_of_library
        if is_new and len(body.nodes) > 1 and not any(map(_is_gone, self._inputs)):
            with internals.setting_of(self._computation.params):
                events = list(self._parts(ids, result_ids))
            if any(event.is_bad for event in events):
                yield from events
                return
        event = self._event(main.type if main else self._computation.name, self._site, ids, result_ids, healths)
        event.arguments, event.tensors, event.input_tensors = given, self.results, self._inputs
        if not self._computation.is_of_library:  # It could not be looked into, so it is a call with no traces.
            event.op_type = event.function = self._computation.name
            event.graph = _empty_graph(self._computation)
        yield event

    def _parts(self, input_ids: list[int], result_ids: list[int]) -> Iterator[Event]:
        body = self._computation.body
        arrays = dict(zip(body.parameters, self._inputs, strict=True))
        ids = {**dict(zip(body.results, result_ids, strict=True)), **dict(zip(body.parameters, input_ids, strict=True))}
        for node in (node for node in body.nodes if node.is_live):
            inputs = [arrays.get(value, value.constant) for value in node.inputs]
            outputs = stepwise.apply(node, inputs)
            arrays.update(zip(node.outputs, outputs, strict=True))
            if node.outputs and node.outputs[0].number is not None and node.outputs[0] not in body.results:
                continue  # A constant counts where an op takes it.
            taken, made = ([ids.setdefault(value, new_id()) for value in one] for one in (node.inputs, node.outputs))
            is_residual = node.forward is not None and not self._site.in_gradient
            inside = tuple(one for one in node.source.frames if is_of_jax([one]))
            site = extended(self._site, inside, in_gradient=is_residual or self._site.in_gradient)
            event = self._event(node.type, site, taken, made, _healths(node.outputs, outputs), node)
            if event.is_bad:
                given = dict(zip(node.inputs, _healths(node.inputs, inputs), strict=True))
                event.arguments = [None if stepwise.is_outdone(one, node, given) else given[one] for one in node.inputs]
            if node.forward is not None and is_residual:
                event.forward_tensor_id = ids[node.forward.outputs[0]]
            yield event

    def _event(
        self,
        op_type: str,
        site: CallSite,
        taken: list[int],
        made: list[int],
        healths: list[Health | None],
        node: Node | None = None,
    ) -> Event:
        device = next((str(min(one.devices(), key=str)) for one in self.results if not _is_gone(one)), "")
        outputs = [Output(tensor_id, device, health) for tensor_id, health in zip(made, healths, strict=True)]
        event = Event(op_type, site, self._begin, time.time(), taken, outputs, moment=self.moment, layer_line=self.line)
        event.taped = self.is_taped and not site.in_gradient
        is_main = node is None or (node.type not in _TRIVIAL and node.forward is None)
        if self.is_taped and made and is_main:
            _taped.setdefault(_own_lines(self._site.frames), deque(maxlen=256)).append(
                _Forward(made[0], frozenset(taken + made))
            )
        elif self._traceback is not None and made:
            event.forward_tensor_id = self._forward_result(taken) or made[0] if event.is_bad else -1
        return event

    def _forward_result(self, taken: list[int]) -> int | None:
        """None for an op of a custom gradient, which is itself what to look at."""
        candidates = list(_taped.get(_own_lines(source_of(self._traceback).frames), ()))[::-1]
        near = (one for one in candidates if not one.tensor_ids.isdisjoint(taken))
        return next((one.result for one in (*near, *candidates)), None)


@functools.lru_cache(maxsize=1 << 14)
def _own_lines(frames: tuple[Frame, ...]) -> Hashable:
    return frames[-3:]


@functools.lru_cache(maxsize=4096)
def _main_node(computation: Computation) -> Node | None:
    """If the others only convert its inputs or prepare its gradient."""
    nodes = [node for node in computation.body.nodes if computation.is_gradient or node.forward is None]
    telling = [node for node in nodes if node.type not in _TRIVIAL] or nodes[-1:]
    return telling[0] if len(telling) == 1 else None


@functools.lru_cache(maxsize=256)
def _empty_graph(computation: Computation) -> Graph:
    return Graph(computation.name, EAGER_CONTEXT)


def _is_gone(array: Any) -> bool:
    return isinstance(array, jax.Array) and array.is_deleted()


def _healths(values: Sequence[Value], arrays: Sequence[Any]) -> list[Health | None]:
    return [
        stepwise.health_of(array, value.aval) if value.is_float and stepwise.can_be_read(array) else None
        for value, array in zip(values, arrays, strict=True)
    ]
