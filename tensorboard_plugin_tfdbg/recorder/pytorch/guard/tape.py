"""A step as the calls that the program made at its top level. It can be run again, also with another batch."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....writing.descriptions import Frame
from ...core.call_sites import CallSite
from ...guard.interface import Batch
from .. import call_sites, internals
from ..internals import torch
from . import conditions, nests
from .conditions import Autocast, RandomState, Settings


class Source:
    """Stands for a tensor among the arguments of a call. A variable stands for itself."""

    __slots__ = ()


@dataclass(eq=False, slots=True)
class Given(Source):
    """A copy of a tensor that no taped call made."""

    copy: Any
    requires_grad: bool = False
    label: str | None = None  # The keyword under which it was passed.
    name: str | None = None  # In the batch, which then holds the copy.
    variable: Any = None  # The tensor itself, if that has turned out to be a weight.
    is_new: bool = True  # Or the step before has the same copy.


@dataclass(eq=False, slots=True)
class Made(Source):
    call: Call
    position: int  # Among the tensors of its result.


@dataclass(eq=False, slots=True)
class Stashed(Source):
    """A call made it and did not return it, but left it in an attribute or gave it to a hook."""

    call: Call
    node: int  # Its autograd node is so many after the call's first.
    slot: int
    shape: Any


@dataclass(eq=False, slots=True)
class Written(Source):
    """The same tensor, after a write to its memory."""

    source: Source
    write: Source | Call


@dataclass(eq=False, slots=True)
class Closure(Source):
    """Of an optimizer, which may evaluate it several times."""

    results: list[Any] = field(default_factory=list)  # Of each evaluation.


@dataclass(eq=False, slots=True)
class Call:
    number: int
    function: Callable[..., Any]
    arguments: tuple[Sequence[Any], dict[str, Any]]
    sources: list[Source]  # Those among the arguments.
    site: CallSite
    within: tuple[Closure, int] | None  # The evaluation of a closure.
    is_grad_enabled: bool
    autocast: Autocast
    random_state: RandomState | None = None
    generator: tuple[Any, Any] | None = None  # One that it was given, and the state of that.
    settings: Settings = field(default_factory=list)
    is_training: bool | None = None  # Of a module.
    stashed: list[Stashed] = field(default_factory=list)


class Tape:
    def __init__(self) -> None:
        self.effects: list[Call] = []  # Calls that matter whether or not their results are used.
        self.losses: list[Source] = []
        self.calls: list[Call] = []
        self.is_cut = False  # It grew too long to be kept.
        self.takes_batch = False  # Its one call is that of a step function, whose results it gives.

    def close(self) -> list[Given]:
        """Keeps the calls that the effects depend on. Gives what those took from outside, in their order."""
        needed, pending = set[Call | Source](), list[Any](self.effects + self.losses)
        while pending:
            if (one := pending.pop()) not in needed:
                needed.add(one)
                pending += _needs_of(one)
        self.calls = sorted((one for one in needed if isinstance(one, Call)), key=lambda call: call.number)
        origins = (_origin_of(source) for call in self.calls for source in call.sources)
        return list(dict.fromkeys(one for one in origins if isinstance(one, Given) and one.variable is None))

    @property
    def random_state(self) -> RandomState | None:
        calls = sorted(self.calls, key=lambda call: call.within is None and bool(call.settings))
        return next((call.random_state for call in calls if call.random_state), None)

    def run(self, batch: Batch, *, with_autocast: bool = True) -> Any:
        return _Interpreter(self, batch, with_autocast).run()


def total_loss(losses: Iterable[Any]) -> dict[str, Any]:
    """The results of a taped step. Each accumulated batch has its share of the loss."""
    with internals.unseen():
        scalars = [one.detach().sum() if one.dim() else one.detach() for one in losses]
        if len(scalars) > 1:
            scalars = [torch.stack([one.to(scalars[0].device, torch.float32) for one in scalars]).sum()]
    return {"loss": scalars[0]} if scalars else {}


def _needs_of(one: Call | Source) -> list[Any]:
    if isinstance(one, Call):
        return one.sources
    if isinstance(one, Written):
        return [one.source, one.write]
    if isinstance(one, Closure):
        return nests.leaves(one.results, Source)
    return [one.call] if isinstance(one, Made | Stashed) else []


def _origin_of(source: Source) -> Source:
    while isinstance(source, Written):
        source = source.source
    return source


class _Interpreter:
    def __init__(self, tape: Tape, batch: Batch, with_autocast: bool) -> None:
        self._tape, self._batch, self._with_autocast = tape, batch, with_autocast
        self._results: dict[Call, list[Any]] = {}
        self._tensors: dict[Source, Any] = {}

    def run(self) -> Any:
        last = self._run_calls(None)
        return last if self._tape.takes_batch else total_loss(map(self._resolved, self._tape.losses))

    def _run_calls(self, within: tuple[Closure, int] | None) -> Any:
        result = None
        for call in self._tape.calls:
            if call.within == within:
                self._results[call] = nests.leaves(result := self._run(call))
        return result

    def _run(self, call: Call) -> Any:
        with internals.unseen():
            args, kwargs = nests.mapped(call.arguments, self._resolved, Source)
            args = [nests.copied(self._batch)] if self._tape.takes_batch else args
            conditions.apply_settings(call.settings)
            if call.random_state is not None:
                call.random_state.restore()
            if call.generator is not None:
                kwargs["generator"] = torch.Generator(call.generator[0].device).set_state(call.generator[1])
        conditions.set_autocast(call.autocast if self._with_autocast else ())
        if call.is_training is not None and call.is_training != args[0].training:
            args[0].train(call.is_training)
        depth = len(call_sites.current_site().frames)

        def as_at_first(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
            return (*call.site.frames, *frames[depth:])

        finder = _StashFinder(call.stashed, self._tensors) if call.stashed else contextlib.nullcontext()
        with torch.set_grad_enabled(call.is_grad_enabled), call_sites.restated(as_at_first), finder:
            return call.function(*args, **kwargs)

    def _resolved(self, source: Source) -> Any:
        source = _origin_of(source)
        if isinstance(source, Made):
            return self._results[source.call][source.position]
        if isinstance(source, Closure):
            return functools.partial(self._evaluate, source, itertools.count())
        if isinstance(source, Given) and source not in self._tensors:
            if source.variable is not None:
                return source.variable
            copy = source.copy if source.name is None else self._batch[source.name]
            self._tensors[source] = nests.copy_at_home(copy).requires_grad_(source.requires_grad)
        if source not in self._tensors:
            raise NotImplementedError("a tensor that a module left behind, and did not return, was not made again")
        return self._tensors[source]

    def _evaluate(self, closure: Closure, count: itertools.count[int]) -> Any:
        """With other weights it may be asked for more often than it was."""
        evaluation, was_enabled = min(next(count), len(closure.results) - 1), conditions.autocast()
        self._run_calls((closure, evaluation))
        conditions.set_autocast(was_enabled)
        return nests.mapped(closure.results[evaluation], self._resolved, Source)


class _StashFinder(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, wanted: Sequence[Stashed], found: dict[Source, Any]) -> None:
        self._wanted = {(internals.next_node_number() + one.node, one.slot, one.shape): one for one in wanted}
        self._found = found

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        for tensor in nests.leaves(result):
            if tensor.grad_fn is not None:
                key = internals.node_number(tensor.grad_fn), tensor.output_nr, tensor.shape
                self._found.update({self._wanted[key]: tensor} if key in self._wanted else {})
        return result
