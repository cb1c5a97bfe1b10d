"""A jaxpr that the program runs, with all that has been worked out about it."""

from __future__ import annotations

import functools
import math
import re
import weakref
from collections import ChainMap, Counter, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cachetools
import jax
import jax.numpy as jnp

from ...store.io.dump_files import printable
from ...writing.descriptions import Graph
from ..core.call_sites import CallSite
from ..keras.internals import running_loop
from . import internals, libraries
from .identities import new_id
from .instrument.coverage import covering, every_value
from .instrument.evaluation import Evaluation
from .instrument.log_plan import LogPlan, Wanted
from .internals import Params, Run
from .tracing import state
from .tracing.bodies import Node, Value, body_of
from .tracing.derivatives import link_derivatives
from .tracing.description import Signature, describe
from .tracing.sources import Source, is_of_jax

_MOST_OPS_OF_OPTAX = 16
_LONGEST_TAIL = 64  # Of the ops that only the loss needs. They run for us if the program does not return it.
_COPIES_HELD = 4  # Of the donated arguments, at most, while logs are awaited.
_taped: deque[dict[Hashable, list[Node]]] = deque(maxlen=32)  # Of calls whose gradient is another call.


@dataclass(eq=False)
class Function:
    """What the traces of one Python function share."""

    handle_ids: dict[str, int] = field(default_factory=dict)
    rate: libraries.Rate | None = None
    unguarded_calls: int = 0  # Before it showed that it has state.
    count: int = 0  # Of its optimizer, after the last call that was heard.


functions = cachetools.LRUCache[Hashable, Function](1024)
latest_state: list[Sequence[int]] = [()]  # The Python ids of the arrays that the latest step returned as its state.


class Computation:
    """It may be one op, a function of a library, or one of the program's own."""

    def __init__(self, params: Params) -> None:
        self.params, self.name, jaxpr = params, printable(params["name"]), params["jaxpr"]
        self.run_plainly = internals.runner(params)
        self.donated = [place for place, is_donated in enumerate(params["donated_invars"]) if is_donated]
        self._outer = Source(name_stack=internals.running_source().name_stack)
        self.is_gradient = self._outer.is_under("transpose")
        self.is_taped = self._outer.is_under("jvp") and not self.is_gradient
        self.read()
        nodes = list(self.body.all_nodes())
        self.differentiates = not self.is_gradient and any(node.is_transposed for node in nodes)
        frames = {frame for node in nodes for frame in node.source.frames}
        is_small = len(nodes) <= _MOST_OPS_OF_OPTAX and not any(node.bodies for node in nodes)
        # Once it has been differentiated, its ops may have the frames of whoever called it first.
        is_its_own = is_of_jax([(jaxpr.jaxpr.debug_info.func_src_info, 0, "")]) and not any(one.bodies for one in nodes)
        self.is_of_library = not self.differentiates and (
            is_its_own or is_of_jax(one for one in frames if not (is_small and "optax" in one[0] and "_src" in one[0]))
        )
        values = (*self.body.parameters, *(value for node in nodes for value in node.outputs))
        self.has_floats = any(value.is_float for value in values)
        self.program: Program | None = None
        self.obstacle: str | None = None  # Why it cannot be looked into.
        if internals.has_references(jaxpr):
            self.obstacle = "it takes mutable arrays"

    def read(self) -> None:
        """Each program needs a body of its own, whose nodes it describes."""
        self.body = body_of(self.params["jaxpr"], self._outer if self.is_taped or self.is_gradient else Source())
        primals = link_derivatives(self.body, ChainMap(*_taped) if self.is_gradient else {}, is_taped=self.is_taped)
        if self.is_taped and not all(is_of_jax(node.source.frames) for node in self.body.all_nodes()):
            _taped.appendleft(dict(primals))


class Program:
    """A computation of the program's own."""

    def __init__(
        self, computation: Computation, arguments: Sequence[Any], site: CallSite, *, keeps_state: bool
    ) -> None:
        """`keeps_state`: there is a reason, other than a gradient in it, to take it for an update."""
        self.params, self.name, self.body, self.site = computation.params, computation.name, computation.body, site
        self.donated, self.run_plainly = computation.donated, computation.run_plainly
        self.differentiates = computation.differentiates
        info, body = self.params["jaxpr"].jaxpr.debug_info, self.body
        names = _names(info.arg_names, len(body.parameters), "argument")
        self.result_names = _distinct(_names(info.result_paths, len(body.results), "result"))
        loop = running_loop() if site.in_model_method else None
        variables = libraries.keras_variables(loop and loop.model, self.name, names)
        self.model = weakref.ref(loop.model) if loop and variables is not None else None
        key = info.func_src_info, self.name, self.model, loop.stage if loop and self.model else None
        self.function = functions.setdefault(key, Function())
        self.candidates: dict[int, int] = {}  # Arguments that would be state, if the program handed their results back.
        self.last_candidate: weakref.ref[Any] | None = None
        flow, self.signature = state.Dataflow(body), Signature(names)
        if variables is not None:
            self._take_keras_state(variables)
        elif computation.is_taped:
            self.signature.saved = [slot for slot, one in enumerate(body.results) if one.node and one.node.forward]
        elif not computation.is_gradient:
            self._find_state(flow, arguments, keeps_state)
        signature = self.signature
        self.updates_state = any(
            body.results[slot] is not body.parameters[place] for place, slot in signature.updates.items()
        )
        self.has_run = False  # With its probes.
        self.obstacle: str | None = None  # To that.
        self.is_step = self.differentiates and self.updates_state
        if self.is_step:
            signature.gradients = state.find_gradients(flow, signature.updates)
        signature.losses = state.find_losses(body, signature.gradients)
        self.step_loop = (
            next((one for one in body.nodes if one.bodies), None) if self.model and "multi" in self.name else None
        )
        self.steps = self.step_loop.params["length"] if self.step_loop else 1
        known = set(latest_state[0])
        given = (place for place in range(len(names)) if place not in signature.handles)
        self.takes_state = any(id(one) in known for one in arguments)
        signature.data = [
            place for place in given if may_be_data(body.parameters[place].aval) and id(arguments[place]) not in known
        ]
        self._find_rate(arguments)
        self.device = next((str(min(one.devices(), key=str)) for one in arguments if isinstance(one, jax.Array)), "")
        self.device = self.device or str(jax.local_devices()[0])
        self.arguments, (self.own_results, self.other_results) = (
            signature.arguments,
            signature.results(len(body.results)),
        )
        self.can_repeat = not any(node.has_effects and node.outputs and not node.bodies for node in body.all_nodes())
        self.holds_inputs = self.can_repeat and _has_room(arguments, self.donated)
        self.returned = [body.results[slot] for slot in (*self.own_results, *signature.saved)]
        self.reruns: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()  # By listener.

    def is_handed_back(self, arguments: Sequence[Any]) -> bool:
        """Whether a function with no gradient has shown that it has state after all."""
        return self.last_candidate is not None and self.last_candidate() is arguments[next(iter(self.candidates))]

    def _take_keras_state(self, variables: list[Any]) -> None:
        signature, count = self.signature, len(variables)
        signature.handles = dict(enumerate(map(libraries.handle_id_of, variables)))
        signature.updates = {place: len(self.body.results) - count + place for place in range(count)}
        names = [libraries.variable_names[handle_id] for handle_id in signature.handles.values()]
        signature.names = [*names, *map(libraries.keras_batch_name, signature.names[count:])]
        self.function.handle_ids.update(zip(names, signature.handles.values(), strict=True))

    def _find_state(self, flow: state.Dataflow, arguments: Sequence[Any], keeps_state: bool) -> None:
        signature, names = self.signature, self.signature.names
        found = state.find_state(flow, names, self.result_names)
        updated = (self.body.results[slot] for slot in found.values())
        if self.differentiates and flow.after_gradients().isdisjoint(updated):  # It leaves the update to its caller.
            returned = state.find_differentiated(flow, names, self.result_names)
            signature.gradients = state.find_gradients(flow, returned)
        elif self.differentiates or keeps_state:
            signature.updates = found
        else:
            self.candidates = {place: slot for place, slot in found.items() if self.body.parameters[place].is_float}
        better = libraries.nnx_names(arguments)
        names = [printable(better.get(place, name)) for place, name in enumerate(names)]
        shorter = [re.sub(r"^[^/]+/(params/)+", "params/", name) for name in names]  # As Flax itself names them.
        signature.names = _distinct(shorter if len(set(shorter)) == len(names) else names)
        for place in sorted({*signature.updates, *signature.gradients}):
            signature.handles[place] = self.function.handle_ids.setdefault(signature.names[place], new_id())

    def _find_rate(self, arguments: Sequence[Any]) -> None:
        signature, rates = self.signature, set()
        for node in self.body.all_nodes():
            if (rate := libraries.optax_rate(node)) is not None:
                node.source = node.source._replace(layer_line=rate.line)
                rates.add(rate)
        if self.model is not None and self.is_step:
            given = {handle_id: arguments[place] for place, handle_id in signature.handles.items()}
            self.function.rate = libraries.keras_rate(self.model(), given)
        elif len(rates) == 1:
            self.function.rate = rates.pop()

    @functools.cached_property
    def counter(self) -> int | None:
        """The argument in which an optimizer counts its updates."""
        integers = [place for place in self.signature.updates if _is_count(self.body.parameters[place])]
        by_ending = {self.signature.names[place].rpartition("/")[2]: place for place in integers}
        return next((by_ending[name] for name in ("iteration", "step", "count") if name in by_ending), None)

    @functools.cached_property
    def tested_gradients(self) -> list[Value]:
        """Those that decide whether an update is skipped."""
        flow, tests = state.Dataflow(self.body), (node for node in self.body.all_nodes() if node.type == "is_finite")
        return [node.inputs[0] for node in tests if not node.is_differentiated and flow.gradient_behind(node.inputs[0])]

    @functools.cached_property
    def graph(self) -> Graph:
        return describe(self.name, self.body, self.signature, self.site.frames, self.device)

    @functools.cached_property
    def plan(self) -> LogPlan:
        """With few probes, if a call that shows NaN or Inf can be run again."""
        signature, body, _ = self.signature, self.body, self.graph
        if not self.holds_inputs:
            return self.full_plan
        written = [body.results[slot] for place, slot in signature.updates.items()]
        read = (one for place, one in enumerate(body.parameters) if self._is_worth_reading(place) and one.site)
        gradients = (one for one in signature.gradients.values() if one.node and one.node.is_transposed)
        losses = list(self._loss_values())
        scalars = (one for one in written if one.is_float and not one.aval.shape)
        chosen = [
            *read,
            *gradients,
            *scalars,
            *self.returned,
            *(one for one in losses if not one.node or one.node.is_live),
        ]
        checked = [one for one in written if one.is_measurable and one.node is not None]
        return LogPlan(body, self._wanted(covering(body, chosen, checked), checked))

    @functools.cached_property
    def full_plan(self) -> LogPlan:
        _ = self.graph
        return LogPlan(self.body, replace(self._wanted(every_value(self.body), []), has_constants=True))

    def _is_worth_reading(self, place: int) -> bool:
        """An optimizer's moments are checked as they are written."""
        value, slot = self.body.parameters[place], self.signature.updates.get(place)
        is_changed = slot is not None and self.body.results[slot] is not value
        if not self.differentiates or place in self.signature.gradients or not is_changed:
            return bool(value.users)
        return not getattr(value.aval, "shape", ())

    def _loss_values(self) -> Iterator[Value]:
        """With the factors of one that may have been scaled."""
        for loss in dict.fromkeys(self.signature.losses.values()):
            yield loss
            while loss.node is not None and loss.node.type == "convert_element_type":
                loss = loss.node.inputs[0]
            if loss.node is not None and loss.node.type == "mul":
                yield from (one for one in loss.node.inputs if one.constant is None)

    def _wanted(self, probed: set[Value], checked: list[Value]) -> Wanted:
        watched = [one for one in self._loss_values() if one.node and not one.node.is_live]
        tail: list[Node] = list(dict.fromkeys(one.node for one in watched if one.node))
        for node in tail:
            tail += {
                one.node: None for one in node.inputs if one.node and not one.node.is_live and one.node not in tail
            }
        if len(tail) > _LONGEST_TAIL or any(node.bodies for node in tail):
            watched, tail = [], []
        return Wanted(probed, set(watched), checked, bool(self.signature.losses), False, self.step_loop, set(tail))

    @functools.cached_property
    def run_logged(self) -> Run:
        """After its results it returns its log, and then what it was donated, if that is to be held."""
        return self._logged(self.plan, self.donated * self.holds_inputs, is_repeat=False)

    @functools.cached_property
    def repeat_logged(self) -> Run:
        return self._logged(self.plan, [], is_repeat=True)

    @functools.cached_property
    def repeat_fully_logged(self) -> Run:
        return self._logged(self.full_plan, [], is_repeat=True)

    def _logged(self, plan: LogPlan, held: list[int], *, is_repeat: bool) -> Run:
        def logged(*arguments: Any) -> list[Any]:
            results, log = Evaluation(is_repeat=is_repeat).run(plan, arguments)
            return [*results, log, *(jnp.copy(arguments[place]) for place in held)]

        return internals.runner(internals.with_more_results(self.params, logged, donates=not is_repeat))


def _names(given: Sequence[str] | None, count: int, stem: str) -> list[str]:
    texts = given if given is not None and not callable(given) and len(given) == count else [""] * count
    return [state.path_name(text or "") or f"{stem}_{place}" for place, text in enumerate(texts)]


def _distinct(names: list[str]) -> list[str]:
    totals = Counter(names)
    return [f"{name} #{place}" if totals[name] > 1 else name for place, name in enumerate(names)]


def may_be_data(array: Any) -> bool:
    """Unlike a random key, or a number such as the step."""
    dtype, shape = getattr(array, "dtype", None), getattr(array, "shape", ())
    is_number = bool(shape) and (jnp.issubdtype(dtype, jnp.floating) or jnp.issubdtype(dtype, jnp.integer))
    return is_number and not (dtype == jnp.uint32 and shape[-1:] == (2,))


def _is_count(value: Value) -> bool:
    return not value.aval.shape and bool(jnp.issubdtype(value.aval.dtype, jnp.integer))


def _has_room(arguments: Sequence[Any], donated: Sequence[int]) -> bool:
    """On an accelerator. A program may donate its state because it has no room for a second one."""
    arrays = [arguments[place] for place in donated if isinstance(arguments[place], jax.Array)]
    if not arrays or not (stats := next(iter(arrays[0].addressable_shards)).device.memory_stats()):
        return True
    size = sum(one.addressable_shards[0].data.nbytes for one in arrays)
    return bool(2 * _COPIES_HELD * size < stats.get("bytes_limit", math.inf) - stats.get("bytes_in_use", 0))
