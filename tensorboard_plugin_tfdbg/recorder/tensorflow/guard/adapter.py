"""The guard's interface, for TensorFlow and Keras."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from ....formats.progress_records import MetricVariables, Position
from ...core.events import Event
from ...guard import guard_run
from ...guard.batch_changes import Change
from ...guard.interface import Adapter, Batch, CheckResult, Step, TrainedVariables, Values
from ...guard.saved_failure import SavedFailure, with_changed_arrays
from ...guard.step_guard import DEFAULT_BATCH_LIMIT, Settings
from .. import hooks, inputs, keras_objects, provenance
from ..call_sites import current_site
from ..dump import TensorFlowDump
from ..internals import tf
from . import changed_functions, nests, origin_values, unsupported, variable_tracking
from .iterators import Feed, Tees
from .step_check import Check
from .variable_state import VariableState

_LOSS_SCALE = re.compile(r"(loss_?scale|dynamic_scale|^scale)(:0)?$")
run_in = functools.partial(guard_run.run_in, open_dump=TensorFlowDump)
_pipeline_events: deque[Event] = deque(maxlen=4)  # For all guards: it is not known which step a pipeline feeds.


class TensorFlowAdapter(Adapter):
    state: VariableState
    framework, open_dump = "TensorFlow", TensorFlowDump
    why_unrepeatable = (
        "Stateful random ops, py_function, Python state and nondeterministic kernels can make a replay differ."
    )
    end_of_data = (StopIteration, tf.errors.OutOfRangeError)
    claims_step = staticmethod(variable_tracking.announce_step)
    obstacle = staticmethod(unsupported.among_workers)
    heard_only_by = staticmethod(hooks.heard_only_by)
    to_numpy = staticmethod(nests.to_numpy)
    values_at = staticmethod(origin_values.values_at)
    inputs, changed, running_with = inputs, staticmethod(nests.changed), staticmethod(changed_functions.running_with)

    def __init__(self, settings: Settings, *, begins_eager_steps: bool = False) -> None:
        self.state, self.begins_eager_steps = VariableState(settings.room()), begins_eager_steps
        self.model: Callable[[], Any] = lambda: None  # The Keras model, if it is `fit` or `evaluate` that runs.
        self._check = Check(self.state)
        self._tees = Tees(max(self.state.room if settings.memory_limit else 0, DEFAULT_BATCH_LIMIT))
        self._began = time.time()
        variable_tracking.track(self.state)

    def run(self, step: Step, batch: Batch, *, is_guarded: bool) -> Any:
        try:
            with variable_tracking.stepping(self.state, self._tees) if is_guarded else variable_tracking.unguarded():
                return step.run(batch)
        except BaseException as error:
            if is_guarded and not isinstance(error, self.end_of_data):  # Or the next step would get its elements.
                with hooks.heard_only_by(), contextlib.suppress(tf.errors.OpError):
                    self._tees.collect()
            raise

    def run_again(self, step: Step, batch: Batch | None = None) -> Any:
        expected = self.end_of_data if step.ran_out else ()
        with variable_tracking.replaying(Feed(step.elements)), contextlib.suppress(*expected):
            return super().run_again(step, nests.with_own_arrays(batch or step.batch, rewind=True))

    def pipeline_events(self) -> list[Event]:
        _pipeline_events.extend(hooks.unheard_pipeline_events())
        return [event for event in list(_pipeline_events) if event.begin >= self._began]

    def check(self, results: Any = None) -> CheckResult:
        return self._check(results)

    def accept_check(self) -> None:
        self._check.accept()

    def trained_variables(self) -> TrainedVariables:
        model, written = self.model(), self.state.written_floats()
        if model is None:
            names, weights = provenance.names_of_live_variables(), sorted(self.state.trainable)
        else:
            own = (*model.trainable_weights, *keras_objects.loss_scale_of(getattr(model, "optimizer", None)))
            ids = ((next(keras_objects.handle_ids_of([one]), 0), one) for one in own)
            names = {key: getattr(one, "path", one.name) for key, one in ids}
            weights = list(names)
        scales = (key for key in written if _LOSS_SCALE.search(names.get(key, "")))
        scale = next((key for key in scales if written[key].size_in_bytes == written[key].dtype.size), None)
        trained = (key for key in weights if key in written and key != scale)
        described = {key: (names.get(key, f"weight {n}"), written[key].dtype.name) for n, key in enumerate(trained, 1)}
        return TrainedVariables(described, scale, current_site().frames, None if model is None else str(model.name))

    def copy_batch(self, batch: Batch) -> Any:
        if self.begins_eager_steps:
            self.begins_eager_steps = False
            self.state.expect_eager_writes()
        return nests.with_own_arrays(batch)

    def keep_inputs(self, step: Step, room_on_devices: float) -> tuple[int, int] | None:
        step.elements, bytes_taken, in_loop = self._tees.collect()
        for error in variable_tracking.faults:
            raise error
        if step.elements and (step.is_series or in_loop):
            step.count = max(map(len, step.elements))
        held = [*nests.flatten(step.batch), *step.changes.values()]
        on_devices = sum(nests.size_in_bytes(one) for one in held if not nests.is_on_host(one))
        if on_devices > room_on_devices:
            step.batch, step.changes = tf.nest.map_structure(nests.on_host, (step.batch, step.changes))
        return None if bytes_taken is None else (bytes_taken + sum(map(nests.size_in_bytes, held)), on_devices)

    def describe_variables(self) -> tuple[dict[int, str], MetricVariables]:
        return provenance.names_of_live_variables(), keras_objects.metric_variables()

    def locate(self, position: Position, used: set[int] | None, steps_since: int) -> Position:
        used, model, stage = set(self.state.variables) if used is None else used, self.model(), position.stage
        model = keras_objects.model_of(used) if model is None else model
        counting = [one for one in keras_objects.optimizers() if keras_objects.counter_id(one) in used]
        optimizer = counting[0] if len(counting) == 1 else getattr(model, "optimizer", None)
        if stage is None and (written := self.state.written_floats().keys()):
            stage = "validation" if written <= keras_objects.metric_variables().by_handle_id.keys() else None
        if optimizer is not None and (counting or stage == "validation"):
            iteration = keras_objects.iteration_before(optimizer, steps_since * (stage == "training"))
            position = msgspec.structs.replace(position, iteration=iteration)
        return msgspec.structs.replace(position, model=None if model is None else str(model.name), stage=stage)

    def save_weights(self, files: SavedFailure, values: Values, names: Mapping[int, str]) -> None:
        """A Keras model's own variables come first, in its order, and once for all replicas."""
        model = self.model()
        own, replicas = {}, set()
        for variable in () if model is None else model.variables:
            if ids := list(keras_objects.handle_ids_of([variable])):
                own[ids[0]] = values.get(ids[0], tf.convert_to_tensor(keras_objects.tensorflow_variable(variable)))
                replicas.update(ids)
        super().save_weights(files, {**own, **{key: values[key] for key in values if key not in replicas}}, names)
        if model is not None and model.built:
            files.save_again_as("model.weights.h5", model.save_weights)

    def with_arrays(self, step: Step, change: Change) -> Step:
        """Also what it takes from an iterator, if that is one element for each step."""
        step = super().with_arrays(step, change)
        if len(step.elements) != 1 or len(elements := step.elements[0]) != step.count:
            return step
        changes = (functools.partial(change, step.number + index) for index in range(step.count))
        parts = [with_changed_arrays(elements[i], self.changed, one, "iterator") for i, one in enumerate(changes)]
        return dataclasses.replace(step, elements=[elements.replaced_by(parts)])

    def loss_sums(self) -> set[int]:
        metrics = getattr(self.model(), "metrics", ())
        sums = [variable for metric in metrics if metric.name == "loss" for variable in metric.variables]
        return self.state.variables.keys() & keras_objects.handle_ids_of(sums)
