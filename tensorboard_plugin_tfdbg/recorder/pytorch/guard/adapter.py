"""The guard's interface, for PyTorch."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from ....diagnosis.roots.remedies import KeepInDomain, ProgramChange, Widen
from ....formats.progress_records import MetricVariables, Position
from ....formats.side_file import Header
from ....store.index.columns import Array
from ....writing.descriptions import Frame
from ...core.dump import Dump
from ...core.events import Event, Listener
from ...core.framework import RateSource
from ...guard import guard_run
from ...guard.batch_changes import Change
from ...guard.event_buffer import EventBuffer
from ...guard.guard_run import cannot_check
from ...guard.interface import Adapter, Batch, CheckResult, Step, TrainedVariables, Values
from ...guard.saved_failure import SavedFailure, named_arrays, with_changed_arrays
from ...guard.step_guard import Settings
from .. import hooks, inputs, internals, variables
from ..dump import PyTorchDump
from ..measuring import FLOATS
from ..steps import StepClock
from . import changed_ops, conditions, nests, origin_values, private_apis, ranks
from .nests import Tensor
from .state import TrainingState, weights_of, widened
from .step_check import Check, flags_of
from .tape import Tape

_RANDOM_STATE = -2  # Its key among the saved weights.
_BYTES_OF_A_CALL = 8000  # Most of that is its random state.
_REPLAY_SECONDS = 180  # That one rank may wait for another's, beside the time for trials.


def open_dump(folder: str, header: Header) -> Dump:
    """A healthy rank writes no event, which is where others say which they are."""
    return _RankDump(folder, header)


class _RankDump(PyTorchDump):
    def annotate(self, annotation: Any, *, lasting: bool = False) -> None:
        if getattr(annotation, "steps", 0):
            self.introduce_worker()
        super().annotate(annotation, lasting=lasting)


run_in = functools.partial(guard_run.run_in, open_dump=open_dump)


class _Inputs:
    """The rates are those that the steps had, and not those of their replay."""

    dialect = inputs.dialect
    size_in_bytes, as_array = staticmethod(inputs.size_in_bytes), staticmethod(inputs.as_array)
    sample_of_weight = staticmethod(inputs.sample_of_weight)

    def __init__(self, clock: StepClock) -> None:
        self._clock = clock

    def rate_source(self, handle_ids: Collection[int]) -> RateSource | None:
        return self._clock.rate_source()


class _InItsStep(Listener):
    """One tape may hold several steps, as those of a generator and its discriminator."""

    def __init__(self, buffer: EventBuffer, last: Callable[[], int]) -> None:
        self._buffer, self._last = buffer, last

    def hear(self, event: Event) -> None:
        event.site = self._buffer.site or event.site
        self._buffer.add(event, self._buffer.step + min(event.moment.step if event.moment else 0, self._last()))

    def fail(self, error: Exception) -> None:
        self._buffer.fail(error)

    def abandon(self) -> None:
        """It writes nothing by itself."""


class PyTorchAdapter(Adapter):
    state: TrainingState
    framework, open_dump = "PyTorch", staticmethod(open_dump)
    to_numpy, changed = staticmethod(nests.to_numpy), staticmethod(nests.changed)
    values_at = staticmethod(origin_values.values_at)

    def __init__(self, settings: Settings) -> None:
        self.state, self.clock = TrainingState(settings.room(), flags_of), StepClock()
        self.inputs, self._check = _Inputs(self.clock), Check(self.state)
        self.clock.is_over = True  # Rates are asked for after a step.
        self._patience = settings.trial_seconds + _REPLAY_SECONDS
        self.tape = Tape()  # The latest.
        self.new_copies: list[Any] | None = None  # That it holds. None if it cannot be run again.
        self.schedulers: Callable[[], Sequence[Any]] = tuple
        self.model: Callable[[], Any] = lambda: None
        self.frames: tuple[Frame, ...] = ()
        self.sums: set[int] = set()
        self._change: Callable[..., Any] | None = None
        self._is_heard, self._count = False, 1

    @property
    def why_unrepeatable(self) -> str:  # type: ignore[override]
        if ranks.count() > 1:
            return "This rank replayed it with its own gradients alone, so the fault may have come from another rank."
        return "Python state, values that passed through NumPy, and nondeterministic kernels can make a replay differ."

    @property
    def why_not_kept(self) -> str:  # type: ignore[override]
        if self.tape.takes_batch:
            return "It takes its batch from an iterator, so it cannot be run again. Give it the batch itself."
        if self.tape.is_cut:
            return "The step's batches were too large to keep. Raise the limit with memory_limit, or --memory-limit."
        return (
            "A part of the step ran where the guard could not follow it, as in torch.func or a C++ extension. Wrap the "
            "whole step in tfdbg.guard."
        )

    def model_name(self) -> str | None:
        return None if (model := self.model()) is None else variables.path_of(model, [])[0]

    def obstacle(self) -> str | None:
        return self.state.obstacle and cannot_check(self.state.obstacle)

    def run_again(self, step: Step, batch: Batch | None = None) -> Any:
        state, self._count = self.state, step.count
        groups = [group for optimizer in state.live_optimizers().values() for group in optimizer.param_groups]
        attributes = [*groups, *(one.__dict__ for one in (*state.modules.values(), *self.schedulers()))]
        self._check.forget_results()
        with contextlib.ExitStack() as stack:
            stack.enter_context(conditions.preserved(state.devices, attributes))
            stack.enter_context(ranks.alone())
            if self._is_heard or self._change is not None:
                stack.enter_context(private_apis.uncompiled())
            if self._change is not None:
                stack.enter_context(internals.dispatch_mode(self._change))
            run: Callable[..., Any] = step.run
            batch = batch or step.batch
            if state.is_widened:  # A convolution compares the dtypes of its arguments before any op runs.
                batch = nests.mapped(batch, widened)
            return run(batch, with_autocast=not state.is_widened)

    @contextlib.contextmanager
    def heard_only_by(self, *audience: Listener) -> Iterator[None]:
        if not audience and (hooks.session is None or not hooks.session.audience):
            yield
            return
        own = (_InItsStep(one, lambda: self._count - 1) if isinstance(one, EventBuffer) else one for one in audience)
        was_heard, self._is_heard = self._is_heard, bool(audience)
        try:
            with hooks.heard_only_by(*own):
                yield
        finally:
            self._is_heard = was_heard

    def check(self, results: Any = None) -> CheckResult:
        return self._check(results)

    def trained_variables(self) -> TrainedVariables:
        names, weights = self.describe_variables()[0], self.state.weights
        trained = ((key, one) for key, one in self.state.tensors() if key in weights and one.dtype in FLOATS)
        described = {key: (names.get(key, f"weight {n}"), FLOATS[one.dtype]) for n, (key, one) in enumerate(trained, 1)}
        return TrainedVariables(described, self.state.loss_scale, self.frames, self.model_name())

    def copy_batch(self, batch: Batch) -> Batch:
        return batch

    def keep_inputs(self, step: Step, room_on_devices: float) -> tuple[int, int] | None:
        if self.new_copies is None:
            return None
        held, self.new_copies = [*self.new_copies, *nests.leaves(step.changes)], None
        on_devices, ids = sum(nests.size_in_bytes(one) for one in held if not one.is_cpu), set(map(id, held))
        if on_devices > room_on_devices:
            kept = step.batch, step.changes
            step.batch, step.changes = nests.mapped(kept, lambda one: nests.on_host(one) if id(one) in ids else one)
        return sum(map(nests.size_in_bytes, held)) + _BYTES_OF_A_CALL * len(self.tape.calls), on_devices

    def reporting(self) -> contextlib.AbstractContextManager[None]:
        return ranks.reporting(self._patience)

    def arrays_in(self, nest: Any) -> Iterator[tuple[str, Array]]:
        return ((name, array) for name, array in super().arrays_in(nest) if array.dtype.kind in "iuf")

    def describe_variables(self) -> tuple[dict[int, str], MetricVariables]:
        state = self.state
        self.model_name()  # That names its weights.
        names = variables.names_of_variables()
        paths = {id(module): variables.path_of(module, [])[1] for module in list(state.modules.values())}
        for key, slot in state.slots.items():
            if key not in names and slot.attribute is not None:
                path = paths.get(id(slot.holder()), type(slot.holder()).__name__)
                names[key] = f"{path}.{slot.attribute.lstrip('_')}".lstrip(".")
        names.update({key: type(one).__name__ for key, one in state.live_optimizers().items()})
        return names, MetricVariables(variables.metric_variables())

    def locate(self, position: Position, used: set[int] | None, steps_since: int) -> Position:
        return msgspec.structs.replace(position, model=position.model or self.model_name())

    def save_weights(self, files: SavedFailure, values: Values, names: Mapping[int, str]) -> None:
        """An optimizer's state goes by the names of its weights. A Keras model's variables come first, in its order."""
        state, model = self.state, self.model()
        is_keras = hasattr(model, "trainable_weights")
        first = map(state.key_of, private_apis.tensors_of_keras(model.variables if is_keras else ()))
        values = {**{key: values[key] for key in first if key in values}, **values}
        for key, optimizer in state.live_optimizers().items():
            own = [names.get(state.key_of(weight) or 0) for weight in weights_of(optimizer)]
            values[key] = {own[place] or place: one for place, one in values.get(key, {}).items()}
        if (randomness := self.tape.random_state) is not None:
            values[_RANDOM_STATE] = randomness.by_name()
        super().save_weights(files, values, {**names, _RANDOM_STATE: "random_state"})
        if is_keras:
            files.save_again_as("model.weights.h5", model.save_weights)

    def with_arrays(self, step: Step, change: Change) -> Step:
        batch = step.batch
        for number in range(step.number, step.number + step.count):
            batch = with_changed_arrays(batch, self.changed, functools.partial(change, number))
        return replace(step, batch=batch)

    @contextlib.contextmanager
    def running_with(self, change: ProgramChange) -> Iterator[None]:
        if not isinstance(change, Widen | KeepInDomain):
            raise NotImplementedError("PyTorch's recurrent layers cannot be changed")
        safe_ops = changed_ops.SafeOps(change) if isinstance(change, KeepInDomain) else None
        self._change, self.state.is_widened = safe_ops or changed_ops.in_float32, safe_ops is None
        try:
            yield
        finally:
            self._change, self.state.is_widened = None, False
        if safe_ops is not None and not safe_ops.has_changed:
            raise NotImplementedError("those ops cannot be changed")

    def loss_sums(self) -> set[int]:
        return self.sums

    def loss_in(self, results: Any) -> float | None:
        def if_scalar(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return value
            if value.numel() != 1 or not value.is_floating_point():
                return None
            number = self._check.fetched(results, value)
            return nests.to_numpy(value) if number is None else np.array(number)

        return super().loss_in(dict(named_arrays(results, if_scalar)))
