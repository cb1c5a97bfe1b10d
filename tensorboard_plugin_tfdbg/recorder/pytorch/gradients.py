"""What the recorder adds at the end of a backward pass and of a step, when it can see what became of the gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...dialects.pytorch import op_kinds
from ...formats.health import magnitude_of
from ...formats.tensors import LARGEST
from ...writing.descriptions import Differentiation, Weight
from . import variables
from .event_queue import Context, QueuedGradients
from .internals import torch
from .measuring import FLOATS
from .storages import Value, Variable
from .tracer import Tracer


class Gradients:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._queued: QueuedGradients | None = None
        self._latest: dict[Variable, Value] = {}
        self._context: Context | None = None
        self.is_checked = False  # Loss scaling has looked at this step's.

    def after_backward(self, loss: Value, context: Context) -> None:
        """Of accumulated batches, the last stands for the step."""
        tracer, by_weight, handles = self._tracer, dict[Weight, str | int | None](), []
        taped, tracer.dataflow.taped_variables, self._context = tracer.dataflow.taped_variables, {}, context
        has_optimizer = any(variable.is_optimized for variable in taped)
        for variable, tensor in ((one, one.tensor()) for one in taped):
            if tensor is None or not tensor.is_leaf or not (variable.is_optimized or not has_optimizer):
                continue
            gradient = None if tensor.grad is None else tracer.value_of(tensor.grad, context)
            is_sparse = gradient is not None and tensor.grad.is_sparse
            by_weight[
                Weight(variable.handle.id, variable.name, tuple(tensor.shape), FLOATS[tensor.dtype], is_sparse)
            ] = gradient.id if gradient else None
            handles.append(tensor)
            self._latest.update({variable: gradient} if gradient else {})
        if by_weight:
            if self._queued is not None:
                self._queued.differentiation = None
            self._queued = QueuedGradients(Differentiation(loss.id, by_weight), handles)
            tracer.queue.items.append(self._queued)

    def look_at_state(self, optimizer: Any) -> None:
        """A gradient whose square overflows leaves Inf in the optimizer's state, and the weight finite and stuck."""
        tracer, context = self._tracer, self._context
        for variable, gradient in self._latest.items():
            health, weight = gradient.measurement and gradient.measurement.health, variable.tensor()
            if context is None or not health or not health.finite or weight is None:
                continue
            if magnitude_of(health) < LARGEST[FLOATS[weight.dtype]] ** 0.5 or self.is_checked:
                continue
            for name, state in optimizer.state.get(weight, {}).items():
                is_new = isinstance(state, torch.Tensor) and not variables.is_known(state)
                if is_new and not state.isfinite().all() and (own := variables.variable_of(state)):
                    own.name = variables.unannounced[own.handle.id] = f"{variable.name or 'weight'} ({name})"
                    update, value = tracer.update_context or context, tracer.dataflow.measured(state)
                    tracer.queue.add("addcmul_", update, [gradient], [value])
                    tracer.queue.add(op_kinds.WRITE, update, [own.handle, value], [])

    def close_step(self, bad_values: Sequence[Value]) -> None:
        """Says what became of NaN and Inf that no op will take: a gradient that was not applied, and data."""
        tracer, context, latest, self._latest = self._tracer, self._context, self._latest, {}
        is_checked, self.is_checked = self.is_checked or not tracer.dataflow.has_updated, False
        tracer.dataflow.has_updated = False
        if context is None:
            return
        is_spoiled = any(variable.value and not variable.value.is_finite for variable in latest)
        skipped = [value for value in latest.values() if is_checked and not is_spoiled and not value.is_finite]
        for gradient in skipped:
            tracer.queue.add(op_kinds.CHECK, context, [gradient], [answer := Value()])
            tracer.queue.add(op_kinds.DECISION, context, [answer], [Value()])
        no_results = (one for one in bad_values if one.is_gradient or one.is_filler or one.stamp is not None)
        idle = (one for one in no_results if not one.is_used)
        if kept := [one for one in idle if not (one.is_gradient and is_spoiled)]:
            tracer.queue.add(op_kinds.KEPT, Context(context.place, context.moment), kept, [])
