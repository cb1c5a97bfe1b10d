"""The guard of one pure step. It is replayed by calling it again, with the state that it was given."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from msgspec.structs import replace

from ....diagnosis.roots.remedies import ProgramChange
from ....formats.guard_records import Element
from ....formats.progress_records import MetricVariables, Position
from ....store.index.columns import Array
from ...core.call_sites import CallSite
from ...core.events import Event, Listener
from ...guard import guard_run
from ...guard.interface import Adapter, Batch, CheckResult, Origin, Step, TrainedVariables, Values
from ...guard.reaction import Reaction
from ...guard.saved_failure import SavedFailure
from ...guard.step_guard import Settings, StepGuard
from .. import hooks, internals, libraries
from ..framework import JaxDump, JaxInputs
from ..instrument import keys, stepwise
from ..programs import Program, may_be_data
from . import origin_values
from .changed_steps import changed_step
from .state import ArrayState, Sums, copied, is_gone, size_of

_LOSS_SCALE = re.compile(r"(dynamic|loss)_scale(/scale)?$")


def run_in(folder: str) -> guard_run.GuardedRun:
    return guard_run.run_in(folder, JaxDump)


@dataclass
class FlatStep:
    """A step as a function from a list of arrays to another. All that goes by position is as in `Signature`."""

    names: Sequence[str]
    result_names: Sequence[str]
    handles: Mapping[int, int]
    updates: Mapping[int, int]
    donated: Sequence[int]
    site: CallSite
    run: internals.Run
    program: Program | None = None  # Unless it is a Python function.
    weights: Sequence[int] = ()
    loss: int | None = None
    inputs: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.inputs = [place for place in range(len(self.names)) if place not in self.handles]


class Results(dict[str, Any]):
    """Those of a step that are not its state, by name."""

    flat: Sequence[Any]
    loss: Any = None


class _Unchecked(NamedTuple):
    """A step that the device may still be working on."""

    step: Step
    flat: FlatStep
    results: Results
    values: Values  # The state after it.
    sums: Sums


class _Silent(Listener):
    def hear(self, event: Event) -> None:
        pass

    def fail(self, error: Exception) -> None:
        raise error

    def abandon(self) -> None:
        pass


class JaxAdapter(Adapter):
    state: ArrayState
    framework, inputs = "JAX", JaxInputs()
    why_unrepeatable = "A callback, or an accelerator's order of summing, can make a replay differ."

    def __init__(self, folder: str, settings: Settings, reaction: Reaction) -> None:
        self.state, self.open_dump = ArrayState(settings.room()), JaxDump
        self.guard, self.steps = StepGuard(self, folder, settings, reaction), 0
        self._step: FlatStep
        self._change: ProgramChange | None = None
        self._tap: stepwise.Tap | None = None
        self._unchecked: _Unchecked | None = None
        self._finite_sums: Sums | None = None  # For the next check.
        self._has_had_bad_sums = False

    def call(
        self, flat: FlatStep, arguments: Sequence[Any], position: Position, run: internals.Run, *, may_lag: bool = False
    ) -> Sequence[Any]:
        """`run` makes the program's own call. A step that is skipped gives back the state from before it.

        `may_lag`: the step may be checked only once the next has been dispatched, or in `catch_up`.
        """
        journal = self.guard.journal
        may_lag &= journal.keeps_two and bool(journal.segments) and not self._has_had_bad_sums
        if not may_lag:
            self.catch_up()
        if self.guard.reaction.has_stopped:
            return run(*arguments)
        state, self._step = self.state, flat
        state.site, state.is_donated, state.is_trained = flat.site, bool(flat.donated), position.stage == "training"
        state.weights = {flat.handles[place] for place in flat.weights}
        with self.heard_only_by():
            state.take({key: arguments[place] for place, key in flat.handles.items()})
        batch = {flat.names[place]: arguments[place] for place in flat.inputs}
        count = flat.program.steps if flat.program else 1
        given = [arguments]  # A step that is kept must not keep its state.
        step = Step(
            self.steps, batch, lambda _: self._took(flat, run(*given.pop())), functools.partial(self._repeat, flat)
        )
        step.position, step.count, self.steps = position, count, self.steps + count
        results = list((self._run_ahead(step) if may_lag else self.guard.run(step)).flat)
        step.run = step.replay or step.run
        if self.guard.has_skipped:
            with self.heard_only_by():
                state.assign(state.read())
            for place, slot in flat.updates.items():
                results[slot] = state.values[flat.handles[place]]
        if not flat.handles:  # It has no past that matters, and the weights that it took may be donated next.
            self.guard.forget()
        return results

    def _run_ahead(self, step: Step) -> Results:
        batch = step.batch
        self.guard.begin(step)
        try:
            results: Results = step.run(batch)
        except BaseException:
            self.catch_up(is_ahead=True)
            self.guard.forget()  # Half a step cannot be replayed.
            raise
        with self.heard_only_by():
            values = dict(self.state.values)
            latest = _Unchecked(step, self._step, results, values, Sums(values, list(results.values())))
        self.catch_up(is_ahead=True)
        self._unchecked = None if self.guard.reaction.has_stopped or self.guard.is_disabled else latest
        return results

    def catch_up(self, *, is_ahead: bool = False) -> None:
        """Checks the step that is yet to be. `is_ahead`: the one after it is in the journal already."""
        unchecked, self._unchecked, state, journal = self._unchecked, None, self.state, self.guard.journal
        if unchecked is None:
            return
        step, results, now = unchecked.step, unchecked.results, (self._step, state.values)
        self._step, state.values = unchecked.flat, unchecked.values
        with contextlib.ExitStack() as stack, self.heard_only_by():
            if unchecked.sums.are_finite():
                self._finite_sums = unchecked.sums
            elif journal.segments:
                self._has_had_bad_sums = True  # A mask in the state would have it rebuilt in every step.
                stack.enter_context(journal.without_latest() if is_ahead else contextlib.nullcontext())
                if any(map(is_gone, (*state.values.values(), *results.values()))):
                    results = journal.rebuild()
            self.guard.end(step, results, None)
        self._step, state.values = now

    def _took(self, flat: FlatStep, returned: Sequence[Any]) -> Results:
        self.state.values.update({flat.handles[place]: returned[slot] for place, slot in flat.updates.items()})
        written = set(flat.updates.values())
        results = Results({flat.result_names[slot]: one for slot, one in enumerate(returned) if slot not in written})
        results.flat, results.loss = returned, None if flat.loss is None else returned[flat.loss]
        return results

    def _repeat(self, flat: FlatStep, batch: Batch) -> Results:
        values, program = self.state.values, flat.program
        arguments = [
            values[flat.handles[place]] if place in flat.handles else batch[name]
            for place, name in enumerate(flat.names)
        ]
        if program is not None and self._change is not None:
            return self._took(flat, changed_step(program, self._change)(*arguments))
        if program is not None and self._tap is not None:
            log = keys.numbers_of(program.repeat_logged(*arguments)[-1])
            with hooks.heard_only_by(), internals.setting_of(program.params):
                return self._took(flat, stepwise.run(stepwise.Guide(program.plan, log), arguments, self._tap).results)
        if program is not None and hooks.audience():
            return self._took(flat, hooks.run(program, arguments, flat.site, is_repeat=True))
        for place, copy in zip(flat.donated, copied([arguments[place] for place in flat.donated]), strict=True):
            arguments[place] = copy
        return self._took(flat, flat.run(*arguments))

    def heard_only_by(self, *audience: Listener) -> AbstractContextManager[None]:
        return _apart(audience)

    def check(self, results: Any = None) -> CheckResult:
        sums, self._finite_sums = self._finite_sums, None
        return (sums or Sums(self.state.values, list((results or {}).values()))).check()

    def trained_variables(self) -> TrainedVariables:
        flat, model = self._step, self._model()
        scale = next((key for place, key in flat.handles.items() if _LOSS_SCALE.search(flat.names[place])), None)
        named = {flat.handles[place]: flat.names[place] for place in flat.weights}
        weights = {key: (name, np.result_type(self.state.values[key]).name) for key, name in named.items()}
        return TrainedVariables(weights, scale, flat.site.frames, None if model is None else str(model.name))

    def copy_batch(self, batch: Batch) -> Batch:
        flat = self._step
        at_risk = {flat.names[place] for place in flat.donated} if flat.donated and flat.inputs else set()
        names = [name for name, one in batch.items() if name in at_risk or isinstance(one, np.ndarray)]
        return {**batch, **dict(zip(names, copied([batch[name] for name in names]), strict=True))}

    def keep_inputs(self, step: Step, room_on_devices: float) -> tuple[int, int] | None:
        held = [*step.batch.values(), *step.changes.values()]
        on_devices = size_of(one for one in held if _is_on_accelerator(one))
        if on_devices > room_on_devices:
            step.batch = {name: _on_host(one) for name, one in step.batch.items()}
        return size_of(held), on_devices

    def to_numpy(self, value: Any) -> Any:
        return origin_values.to_numpy(value)

    def arrays_in(self, nest: Any) -> Iterator[tuple[str, Array]]:
        return super().arrays_in({name: one for name, one in nest.items() if may_be_data(one)})

    def describe_variables(self) -> tuple[dict[int, str], MetricVariables | None]:
        names = {key: self._step.names[place] for place, key in self._step.handles.items()}
        return names, MetricVariables(dict(libraries.metric_names))

    def locate(self, position: Position, used: set[int] | None, steps_since: int) -> Position:
        program = self._step.program
        if program is None or program.counter is None or position.stage != "training":
            return position
        count = int(self.state.values[self._step.handles[program.counter]]) - steps_since
        return replace(position, iteration=count if count >= 0 else None)

    def values_at(self, origin: Origin, room: int) -> tuple[dict[str, Array], Element | None, list[str]]:
        def rerun(batch: Batch, tap: stepwise.Tap) -> None:
            self._tap = tap
            try:
                origin.rerun(batch, _Silent())
            finally:
                self._tap = None

        return origin_values.values_at(origin, room, rerun)

    def save_weights(self, files: SavedFailure, values: Values, names: Mapping[int, str]) -> None:
        """A Keras model's variables come first, in its order."""
        first = map(libraries.handle_id_of, () if (model := self._model()) is None else model.variables)
        super().save_weights(files, {**{key: values[key] for key in first if key in values}, **values}, names)
        if model is not None:
            with libraries.holding(model, [values[key] for key in self._step.handles.values()]):
                files.save_again_as("model.weights.h5", model.save_weights)

    def changed(self, value: Any, change: Callable[[Array], Array]) -> Any:
        return origin_values.changed(value, change)

    @contextlib.contextmanager
    def running_with(self, change: ProgramChange) -> Iterator[None]:
        if self._step.program is None:
            raise NotImplementedError("only the ops of a jitted step can be changed")
        self._change = change
        try:
            yield
        finally:
            self._change = None

    def loss_sums(self) -> set[int]:
        return libraries.keras_loss_sums(self._model()) & self.state.values.keys()

    def loss_in(self, results: Any) -> float | None:
        if results is None or results.loss is not None:
            return results and float(results.loss)
        scalars = {
            name: one for name, one in results.items() if np.shape(one) == () and np.result_type(one).kind in "fV"
        }
        name = min(scalars, key=lambda name: (not name.endswith("/loss"), "loss" not in name), default=None)
        return None if name is None else float(scalars[name])

    def _model(self) -> Any:
        program = self._step.program
        return program.model() if program and program.model else None


@contextlib.contextmanager
def _apart(audience: Sequence[Listener]) -> Iterator[None]:
    with hooks.heard_only_by(*audience), jax.transfer_guard("allow"):
        yield


def _is_on_accelerator(value: Any) -> bool:
    return isinstance(value, jax.Array) and next(iter(value.devices())).platform != "cpu"


def _on_host(value: Any) -> Any:
    """A sharded one stays, since a replay with another placement would be another computation."""
    return (
        np.asarray(value) if _is_on_accelerator(value) and may_be_data(value) and len(value.devices()) == 1 else value
    )
