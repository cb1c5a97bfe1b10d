"""TensorFlow, as the recorder's core sees it."""

from __future__ import annotations

import weakref
from collections.abc import Collection, Iterable

import cachetools

from ...dialects.tensorflow import op_kinds
from ...dialects.tensorflow.dialect import TENSORFLOW
from ...formats.progress_records import MetricVariables
from ...store.io.dump_files import printable
from ...writing.descriptions import Graph, Op
from ..core.events import Event
from ..core.framework import Framework, InferringFramework, Work
from ..core.position_tracker import PositionTracker
from ..core.step_tracker import StepTracker
from ..keras import internals as keras_internals
from . import hooks, inputs, keras_objects, provenance
from .call_sites import in_metric
from .dump import TensorFlowDump

_FETCH_SETS_KEPT = 256


def create() -> Framework:
    return TensorFlowFramework()


class TensorFlowFramework(InferringFramework):
    dialect, events, models, inputs = TENSORFLOW, hooks, keras_objects, inputs
    step_functions, read_op = keras_internals.STEP_FUNCTIONS, "ReadVariableOp"
    open_dump = TensorFlowDump
    running_loop = staticmethod(keras_internals.running_loop)
    variable_names = staticmethod(provenance.names_of_live_variables)

    def __init__(self) -> None:
        self._of_graphs: weakref.WeakKeyDictionary[Graph, Work] = weakref.WeakKeyDictionary()
        self._of_fetches = cachetools.FIFOCache[object, Work](_FETCH_SETS_KEPT)

    def trackers(self) -> tuple[StepTracker, PositionTracker]:
        return StepTracker(), PositionTracker(self)

    def metric_variables(self) -> MetricVariables:
        return keras_objects.metric_variables()

    def model_name(self, handle_ids: Collection[int]) -> str | None:
        model = keras_objects.model_of(handle_ids)
        return None if model is None else printable(str(model.name))

    def is_whole_step(self, call: Event) -> bool:
        return all(self.work_of(call))

    def work_of(self, event: Event) -> Work:
        if event.fetches is not None:
            if event.fetches not in self._of_fetches:
                self._of_fetches[event.fetches] = _work_of_session_run(event)
            return self._of_fetches[event.fetches]
        site, graph = event.site, event.graph
        if graph is None:
            return Work(site.in_gradient, not site.in_metric and op_kinds.variables_written(event.op_type or "") > 0)
        if graph not in self._of_graphs:
            self._of_graphs[graph] = _work_of_ops([op for member in graph.family() for op in member.ops])
        work = self._of_graphs[graph]
        return Work(work.differentiates or site.in_gradient, work.updates and not site.in_metric)


def _work_of_ops(ops: list[Op]) -> Work:
    differentiates = any(op.forward or op_kinds.GRADIENT_SCOPE.search(op.name) for op in ops)
    return Work(differentiates, any(not in_metric(op.frames) for op in _writes(ops)))


def _work_of_session_run(event: Event) -> Work:
    """A run is a whole step or no part of one. An optimizer may be fed its gradients, or keep them in variables."""
    assert event.graph is not None
    bodies = (body for op in event.ops for body in event.graph.inner.get(op, ()))
    ops = [*event.ops, *(op for body in bodies for member in body.family() for op in member.ops)]
    is_step = all(_work_of_ops(ops)) or any("Apply" in op.type for op in _writes(ops))
    return Work(is_step, is_step)


def _writes(ops: Iterable[Op]) -> Iterable[Op]:
    return (op for op in ops if op_kinds.variables_written(op.type))
