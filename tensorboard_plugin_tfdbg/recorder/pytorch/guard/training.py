"""One guarded training: its steps as tapes, and the guard that checks them."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ....formats.progress_records import Position
from ...core.notices import warn_once
from ...guard.errors import NonFiniteError
from ...guard.interface import Batch, Step, Values
from ...guard.journal import assigned_at, forget_assignments
from ...guard.reaction import Reaction
from ...guard.step_guard import Settings, StepGuard
from .. import call_sites, hooks, internals
from ..internals import torch
from . import conditions, interception, nests, private_apis, ranks
from .adapter import PyTorchAdapter
from .interception import Kind
from .state import weights_of
from .step_check import flags_of
from .tape import Call, Given, Tape

_MAY_HOLD_WEIGHTS = (torch.Tensor, list, tuple, dict)
_NO_SKIPS = "Ranks would disagree on which batches to skip, so under torch.distributed the guard raises an error."


def reaction_for(settings: Settings) -> Reaction:
    if settings.on_failure == "skip" and ranks.count() > 1:
        warn_once("ranks", _NO_SKIPS)
        return dataclasses.replace(settings, on_failure="raise").reaction()
    return settings.reaction()


class Training:
    """Its methods are for a thread that is not at the top level."""

    def __init__(self, folder: str, settings: Settings, reaction: Reaction, steps: int = 0) -> None:
        self._adapter = adapter = PyTorchAdapter(settings)
        self.guard, self.state, self.steps = StepGuard(adapter, folder, settings, reaction), adapter.state, steps
        self.step: Step | None = None  # That has begun.
        self.tape = Tape()
        self._before: Values | None = None
        self._buffers_before: Values = {}
        self._has_searched = self.has_snapshot = False
        self.takes_iterator = False  # A replay would take further batches from it.
        adapter.schedulers = lambda: list(interception.schedulers)

    def notice(self, kind: Kind, subject: Any) -> None:
        """Before a call of one of its methods."""
        if kind is Kind.MODULE:
            if id(subject) not in self.state.modules:
                self.state.adopt_module(subject)
                if self._adapter.model() is None and any(one.requires_grad for one in subject.parameters()):
                    self._adapter.model = weakref.ref(subject)
        elif kind is Kind.SCALER and subject.is_enabled():
            self.state.adopt_scaler(subject)
        elif kind is Kind.UPDATE and "param_groups" in vars(subject):
            self.state.adopt_optimizer(subject)
            if isinstance(rate := subject.param_groups[0].get("lr"), int | float):
                self.note_rate(rate, hooks.default_rate(subject.__class__, "lr"))

    def note_rate(self, rate: float, default: float | None) -> None:
        self._adapter.clock.step = self.steps
        self._adapter.clock.note_rate(rate, default)

    def search(self, optimizers: Iterable[Any]) -> None:
        """A compiled function does not show what it uses, so all that the optimizers train is taken to be used."""
        if self._has_searched:
            return
        self._has_searched, trained = True, {id(weight) for one in optimizers for weight in weights_of(one)}
        found = interception.live_objects((torch.nn.Module, torch.amp.GradScaler))
        modules = [one for one in found if isinstance(one, torch.nn.Module) and hasattr(one, "_modules")]
        inner = {id(child) for module in modules for child in module.children()}
        for module in modules:
            if id(module) not in inner and any(id(weight) in trained for weight in module.parameters()):
                self.notice(Kind.MODULE, module)
        for scaler in (one for one in found if isinstance(one, torch.amp.GradScaler)):
            self.notice(Kind.SCALER, scaler)
        for optimizer in optimizers:
            self.state.adopt_optimizer(optimizer)

    def begin(self, position: Position | None = None) -> None:
        if self.step is None:
            self.step = Step(self.steps, {}, self.tape.run, position=position)
            self._before, self.has_snapshot = self.guard.begin(self.step), True
            if ranks.count() > 1:
                self._buffers_before = self.state.read(self.state.slots.keys() - self.state.weights)

    def before_update(self, losses: Sequence[Any]) -> None:
        """Without the other ranks' gradients no replay could rebuild the state, so it is kept if the step will fail."""
        if ranks.count() > 1 and self._before is None and self.state.fits:
            gradients = [one.grad for key, one in self.state.tensors() if key in self.state.weights]
            if flags_of(dict(enumerate(one for one in (*losses, *gradients) if one is not None))):
                self._before = {**self.state.read(), **self._buffers_before}

    def take_changes(self) -> None:
        """The variables were given other values after the step began, but before they had any part in it."""
        if self.step is not None:
            self.step.changes = {**self.step.changes, **self.state.changes_from_outside()}
            self._before = self._before and {**self._before, **self.step.changes}

    def abandon(self) -> None:
        """Half a step cannot be replayed."""
        self.step, self.tape, self._before = None, Tape(), None
        self.has_snapshot, self._adapter.tape = False, self.tape
        self.guard.forget()

    def end(self, results: Any, count: int = 1, batch: Batch | None = None) -> None:
        """With no `batch`, that is what the tape was given."""
        step, tape, before, adapter = self.step, self.tape, self._before, self._adapter
        self.step, self.tape, self._before = None, Tape(), None
        assert step is not None
        givens = tape.close()
        held = [one.copy for one in givens if one.is_new and one.copy is not None] + nests.leaves(batch)
        is_whole = not (tape.is_cut or self.takes_iterator) and all(one.copy is not None for one in givens)
        adapter.tape, adapter.new_copies = tape, held if is_whole else None
        adapter.frames, adapter.clock.step = tape.calls[-1].site.frames if tape.calls else (), self.steps + count - 1
        step.batch, step.count = _batch_of(givens) if batch is None else batch, count
        self.steps += count
        self.state.end_step()
        if not self.guard.is_disabled:
            with interception.following(_Noticer(None)):
                self.guard.end(step, results, before)
        if assigned_at:
            forget_assignments(self.state.weights)

    # A step that is one call of a function.

    def expect(self, function: Any, holders: Iterable[Any]) -> None:
        """Finds what it will not show as it runs: weights that it updates by hand, and all that compiled code uses."""
        try:
            scope = inspect.getclosurevars(function) if inspect.isfunction(function) else None
            named = [*scope.nonlocals.values(), *scope.globals.values()] if scope else []
            for tensor in nests.leaves([*holders, *(one for one in named if isinstance(one, _MAY_HOLD_WEIGHTS))]):
                if tensor.requires_grad and tensor.is_leaf:
                    self.state.adopt(tensor)
            if private_apis.is_compiled(function):
                self.search(interception.optimizers)
        except Exception as error:
            self.guard.fail(error)

    def run(self, function: Callable[[Batch], Any], batch: Batch, position: Position | None = None) -> Any:
        """`function` is called again for a replay."""
        self.guard.has_skipped, kept = False, None
        with interception.following(_Noticer(None if self.guard.is_disabled else self)):
            if not self.guard.is_disabled:
                self.shielded(self.begin, position)
                kept = self.shielded(self._tape_call, function, batch)
            try:
                results = function(batch)
            except BaseException:
                self.abandon()
                raise
            if not self.guard.is_disabled:
                self.shielded(self.end, results, 1, kept)
        return results

    def shielded(self, function: Callable[..., Any], *args: Any) -> Any:
        """A fault of ours ends the guarding, and never the program."""
        try:
            return function(*args)
        except NonFiniteError:
            raise
        except Exception as error:
            self.guard.fail(error)
            return None

    def _tape_call(self, function: Callable[[Batch], Any], batch: Batch) -> Batch:
        modes = torch.is_grad_enabled(), conditions.autocast()
        call = Call(0, function, ((), {}), [], call_sites.current_site(), None, *modes)
        call.random_state = conditions.random_state(self.state.devices, of_python=True)
        call.settings = conditions.settings_of(interception.optimizers, interception.schedulers)
        self.tape.effects.append(call)
        self.tape.takes_batch = True
        with internals.unseen():
            return nests.copied(batch)  # type: ignore[no-any-return]

    def use_sums(self, tensors: Iterable[Any]) -> None:
        self._adapter.sums = set(filter(None, map(self.state.key_of, tensors)))


class _Noticer(interception.Follower):
    """Follows a step function, all of whose calls are inner ones. With no training, it follows a replay."""

    def __init__(self, training: Training | None) -> None:
        self._training = training

    def on_inner_call(self, kind: Kind, subject: Any) -> None:
        if (training := self._training) is not None:
            training.shielded(training.notice, kind, subject)
            if kind is Kind.UPDATE:
                training.shielded(training.before_update, ())
            elif kind is Kind.COMPILED:
                training.shielded(training.search, interception.optimizers)


def _batch_of(givens: Sequence[Given]) -> Batch:
    batch, numbers = Batch(), itertools.count()
    for given in givens:
        if given.copy is not None and (given.copy.dim() or given.label):
            given.name = given.label if given.label and given.label not in batch else f"input_{next(numbers)}"
            batch[given.name], given.copy = given.copy, None
    return batch
