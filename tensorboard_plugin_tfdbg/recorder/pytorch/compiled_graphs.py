"""A graph of `torch.compile` runs as it would without us, as one op. If that gives NaN or Inf, the graph is run again
on the side, op by op, to find which one made it."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from ...dialects.pytorch import op_kinds
from ...dialects.pytorch.dialect import MODULE_FRAME
from ...writing.descriptions import Frame
from ..core.notices import reason_of, warn_once
from . import call_sites, internals
from .event_queue import Context
from .internals import torch
from .measuring import FLOATS
from .storages import Contents, Value, contents_of, set_contents
from .tracer import Tracer

_FRAME = re.compile(r'File "(.*)", line (\d+), in (.*)')
_MODULE_SOURCE = re.compile(r"^\w\['\w+'\]\.?|_modules\[|['\]]|^getattr\(|_orig_mod\.?")


class _Session(Protocol):
    tracer: Tracer
    is_busy: bool

    def shielded(self) -> contextlib.AbstractContextManager[None]: ...

    def fail(self, error: Exception) -> None: ...


def wrap(listening: Callable[[], _Session | None], graph: Any, compiled: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        session = listening()
        return compiled(*arguments) if session is None else _Call(session, graph, arguments).run(compiled)

    return run


class _Call:
    def __init__(self, session: _Session, graph: Any, arguments: Sequence[Any]) -> None:
        self._session, self._graph, self._arguments = session, graph, arguments
        self._tracer, self._random_state = session.tracer, torch.get_rng_state()
        self._autocasts = [
            functools.partial(torch.autocast, kind, torch.get_autocast_dtype(kind), cache_enabled=False)
            for kind in {one.device.type for one in _tensors(arguments)}
            if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind)
        ]
        self._frames: tuple[Frame, ...] = ()
        self._result = Value()

    def run(self, compiled: Callable[..., Any]) -> Any:
        session, tracer, tensors, inputs = self._session, self._tracer, _tensors(self._arguments), None
        try:
            context = tracer.context(internals.running_node(), any(one.requires_grad for one in tensors))
            with internals.unseen():
                self._frames, inputs = context.place.site.frames, [tracer.value_of(one, context) for one in tensors]
        except Exception as error:
            session.fail(error)
        versions, session.is_busy = list(map(internals.version_of, tensors)), True
        try:
            results = compiled(*self._arguments)
        finally:
            session.is_busy = False
        if inputs is not None:
            written = [one for one, old in zip(tensors, versions, strict=True) if internals.version_of(one) != old]
            self._record(context, inputs, _tensors(results), written, self._run_forward)
            for node in {one.grad_fn for one in _tensors(results) if internals.is_compiled_node(one.grad_fn)}:
                slots = {one.output_nr: place for place, one in enumerate(_tensors(results)) if one.grad_fn is node}
                node.register_hook(functools.partial(self._after_backward, slots))
        return results

    def _after_backward(self, slots: dict[int, int], made: Sequence[Any], given: Sequence[Any]) -> None:
        tracer, inputs = self._tracer, None
        with self._session.shielded():
            place = tracer.backward_place or call_sites.current_place()
            place = place._replace(site=call_sites.variant(place.site, in_gradient=True))
            context = Context(place, tracer.clock.moment(place, trains=True), forward_id=self._result.id)
            inputs = [tracer.value_of(one, context) for one in _tensors(given)]
        if inputs is not None and self._arguments:
            by_result = {place: given[slot] for slot, place in slots.items() if given[slot] is not None}
            self._record(context, inputs, _tensors(made), [], functools.partial(self._run_backward, by_result))
        self._arguments = ()

    def _record(
        self, context: Context, inputs: list[Value], made: list[Any], written: list[Any], again: Callable[[], list[Any]]
    ) -> None:
        tracer, outputs = self._tracer, list[Value]()
        made = [one for one in made if not ((own := contents_of(one)) and own.is_derived and not context.forward_id)]
        with self._session.shielded():
            outputs = [tracer.dataflow.measured(one) for one in (*made, *written)]
            tracer.queue.settle()
        if not all(value.is_finite for value in outputs):
            try:
                found = again()
            except Exception as error:
                warn_once("compiled", f"A compiled graph could not be run again op by op ({reason_of(error)}).")
            else:
                with self._session.shielded():
                    values = [tracer.value_of(one, context) for one in found]
                    tracer.queue.settle()
                    inputs = [value for value in values if not value.is_finite] or inputs
        with self._session.shielded():
            tracer.queue.add(op_kinds.COMPILED, context, inputs, outputs)
            for tensor, value in zip((*made, *written), outputs, strict=True):
                value.is_gradient = bool(context.forward_id) or any(one.is_gradient for one in inputs)
                value.is_taped = tensor.requires_grad
                if any(tensor is one for one in written):
                    tracer.dataflow.write(tensor, contents_of(tensor), value, context)
                else:
                    set_contents(tensor, Contents(value, is_derived=True))
            self._result = outputs[0] if outputs and not context.forward_id else self._result

    def _run_forward(self) -> list[Any]:
        with torch.no_grad(), self._as_before():
            copies = self._copies()
            return [*_tensors(_Interpreter(self._graph, self._frames).run(*copies)), *self._changed(copies)]

    def _run_backward(self, given: dict[int, Any]) -> list[Any]:
        self._tracer.reruns_forward = True
        try:
            with torch.enable_grad(), self._as_before():
                copies = self._copies()
                leaves = [one for one in _tensors(copies) if one.requires_grad]
                results = _tensors(_Interpreter(self._graph, self._frames).run(*copies))
        finally:
            self._tracer.reruns_forward = False
        roots = [results[place] for place in given]
        return _tensors(torch.autograd.grad(roots, leaves, list(given.values()), allow_unused=True))

    def _copies(self) -> list[Any]:
        """The graph may write to its inputs, and their own autograd graph must not be touched."""

        def copy(tensor: Any) -> Any:
            is_tracked = tensor.requires_grad and torch.is_grad_enabled()
            with call_sites.restated(lambda _: self._frames):
                return tensor.detach().requires_grad_(is_tracked).clone()

        return [copy(one) if isinstance(one, torch.Tensor) else one for one in self._arguments]

    def _changed(self, copies: list[Any]) -> list[Any]:
        return [one for one in _tensors(copies) if internals.version_of(one)]

    @contextlib.contextmanager
    def _as_before(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            devices = {one.device for one in _tensors(self._arguments) if not one.is_cpu}
            kind = next((device.type for device in devices), "cuda")
            stack.enter_context(torch.random.fork_rng(list(devices), device_type=kind))
            torch.set_rng_state(self._random_state)
            for autocast in self._autocasts:
                stack.enter_context(autocast())
            yield


class _Interpreter(torch.fx.Interpreter):  # type: ignore[misc]
    """Each op gets the stack that it had when it was traced."""

    def __init__(self, graph: Any, frames: tuple[Frame, ...]) -> None:
        super().__init__(graph)
        self._frames = frames

    def run_node(self, node: Any) -> Any:
        traced = [(file, int(line), name) for file, line, name in _FRAME.findall(node.meta.get("stack_trace") or "")]
        for source, _ in list((node.meta.get("nn_module_stack") or {}).values())[-1:]:
            if path := _MODULE_SOURCE.sub("", source):
                traced.append((internals.MODULE_CALL.co_filename, 0, f"{MODULE_FRAME}{path}>"))
        with call_sites.restated(lambda _: (*self._frames, *traced)):
            return super().run_node(node)


def _tensors(nest: Any) -> list[Any]:
    leaves = nest if isinstance(nest, list | tuple) else [nest]
    found = (one for one in leaves if isinstance(one, torch.Tensor) and internals.dense_part(one) is one)
    return [one for one in found if one.dtype in FLOATS or not one.requires_grad]
