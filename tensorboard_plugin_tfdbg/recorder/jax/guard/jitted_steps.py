"""Guards the jitted functions that update a state, and those that take it, as the program calls them."""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from ....formats.progress_records import Position
from ....store.io.dump_files import printable
from ...core.call_sites import CallSite
from ...guard.errors import NonFiniteError
from ...guard.guard_run import cannot_check
from ...guard.reaction import Reaction
from ...guard.step_guard import Settings
from ...keras.internals import running_loop
from .. import hooks, libraries
from ..internals import Run
from ..programs import Function, Program
from .adapter import FlatStep, JaxAdapter, run_in


class JittedSteps:
    may_lag = False  # A failure may be raised by the call after the one that failed.

    def __init__(self, folder: str, settings: Settings, on_stop: Callable[[Any], None]) -> None:
        """`on_stop` gets the Keras model, if there is one."""
        self._folder, self._settings, self._on_stop = folder, settings, on_stop
        self.reaction = settings.reaction()
        self._reactions: weakref.WeakKeyDictionary[Any, Reaction] = weakref.WeakKeyDictionary()  # By Keras model.
        self._adapters: weakref.WeakKeyDictionary[Function, dict[int, JaxAdapter]] = weakref.WeakKeyDictionary()
        self.steps = 0
        self._has_differentiated = False
        self._latest: dict[int, JaxAdapter] = {}  # By thread.

    def on_gradient(self) -> None:
        self._has_differentiated = True

    def on_obstacle(self, text: str) -> None:
        run_in(self._folder).say_unguarded(cannot_check(text, "").rstrip())

    def on_call(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        results = self._guarded(program, arguments, site)
        if program.model is not None and not program.is_step:
            results = _runner(program, site)(*arguments) if results is None else results
            self._follow_weights(program, arguments, results)
        return results

    def _follow_weights(self, program: Program, arguments: Sequence[Any], results: Sequence[Any]) -> None:
        """Keras hands them through its other steps. As assignments, they would undo what a trial has changed."""
        signature, body = program.signature, program.body
        states = [one.state.values for adapters in self._adapters.values() for one in adapters.values()]
        for place, slot in signature.updates.items():
            for values in states if body.results[slot] is body.parameters[place] else ():
                if values.get(signature.handles[place]) is arguments[place]:
                    values[signature.handles[place]] = results[slot]

    def _guarded(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        loop = running_loop() if program.model else None
        is_step = program.is_step or (program.updates_state and not (self._has_differentiated or program.model))
        is_validation = loop.stage == "validation" if loop else program.takes_state and bool(self.steps)
        if program.differentiates and not is_step:
            self.on_gradient()
        if not (is_step or (is_validation and (loop or not program.signature.handles))):
            return None
        self._has_differentiated |= program.differentiates
        if not program.can_repeat:
            self.on_obstacle(f"{program.name}, which takes values from a callback that may have effects")
            return None
        position, model = Position(training_step=self.steps, stage="training" if is_step else None), loop and loop.model
        if loop is not None:
            name = printable(str(loop.model.name))
            position = Position(
                training_step=self.steps, stage=loop.stage, model=name, epoch=loop.epoch, batch=loop.batch
            )
        reaction = self._reactions.setdefault(model, self._settings.reaction()) if loop else self.reaction
        adapters, thread = self._adapters.setdefault(program.function, {}), threading.get_ident()
        if thread not in adapters:
            adapters[thread] = JaxAdapter(self._folder, self._settings, reaction)
            adapters[thread].steps = program.function.unguarded_calls
            self.steps = max(self.steps, adapters[thread].steps * is_step)
            position = replace(position, training_step=self.steps)
        adapter, flat = adapters[thread], _flat(program, site)
        self.steps += program.steps * is_step
        # Keras's callbacks must not see a failed step, and only a step that has been checked can be skipped.
        may_lag = self.may_lag and is_step and program.model is None and not reaction.may_skip
        try:
            if (latest := self._latest.get(thread, adapter)) is not adapter:
                latest.catch_up()
            self._latest[thread] = adapter
            results = adapter.call(flat, arguments, position, _runner(program, site), may_lag=may_lag)
        except NonFiniteError:
            if model is not None:
                with hooks.heard_only_by():
                    libraries.hand_back_state(model, [adapter.state.values[key] for key in flat.handles.values()])
            raise
        if reaction.has_stopped:
            reaction.has_stopped = model is None  # A model's next `fit` is guarded again.
            self._on_stop(model)
        return results

    def catch_up(self) -> None:
        for adapter in list(self._latest.values()):
            adapter.catch_up()

    def pause(self) -> None:
        """A loop has ended."""
        for adapters in list(self._adapters.values()):
            for adapter in adapters.values():
                adapter.guard.training.pause()
                adapter.guard.forget()


def _runner(program: Program, site: CallSite) -> Run:
    return (lambda *given: hooks.run(program, given, site)) if hooks.audience() else program.run_plainly


@functools.lru_cache(maxsize=64)
def _flat(program: Program, site: CallSite) -> FlatStep:
    signature, results = program.signature, program.body.results
    floats = [place for place in signature.updates if program.body.parameters[place].is_float]
    weights = sorted(signature.gradients) or floats
    loss = next((slot for slot in program.own_results if results[slot] in signature.losses.values()), None)
    names = signature.names, program.result_names
    return FlatStep(
        *names, signature.handles, signature.updates, program.donated, site, program.run_plainly, program, weights, loss
    )
