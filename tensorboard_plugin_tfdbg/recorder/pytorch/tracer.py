"""Follows the ops of one program, and queues what each read and made."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from types import CodeType
from typing import Any, NamedTuple

from ...dialects.pytorch import op_kinds
from ...dialects.pytorch.dialect import PYTORCH
from . import internals, variables
from .call_sites import Place, current_place, is_optimizer_code, variant
from .dataflow import Dataflow, find_contents
from .event_queue import Context, EventQueue
from .internals import torch
from .measuring import FLOATS, Measurement, is_on_host, unit_summary
from .op_table import OpFacts, Parameter, Way
from .steps import StepClock
from .storages import Contents, Value, Variable, contents_of, fills_its_storage, set_contents

_FORWARD_OPS_KEPT = 200_000
_STEPS_WITH_EVERY_PROBE = 2
Tensor = torch.Tensor


class Operand(NamedTuple):
    given: Any  # The dense part of a tensor, or a Python number.
    contents: Contents | None
    parameter: Parameter | None


class Call(NamedTuple):
    """An op that is about to run. One that takes lists has a row of operands and inputs for each position."""

    facts: OpFacts
    context: Context | None  # None if it works on data alone.
    rows: list[tuple[list[Operand], list[Value]]]
    statistics: Sequence[Operand] = ()


class Update(NamedTuple):
    """What one of PyTorch's own optimizers has done to a weight. Its many ops on the way are not probed."""

    name: str
    inputs: list[Value]


class Tracer:
    def __init__(self) -> None:
        self.queue, self.clock = EventQueue(), StepClock()
        self.dataflow = Dataflow(self.queue, self.clock)
        self.wants_every_probe = self.in_optimizer = False
        self.reruns_forward = False  # That of a compiled graph, within the backward pass.
        self.backward_place: Place | None = None
        self.updates: dict[Variable, Update] = {}
        self.on_step_begin: Callable[[], None] = lambda: None
        self.update_context: Context | None = None
        self._forward_ids: dict[int, int] = {}  # By the number of the autograd node.

    def before(self, facts: OpFacts, args: Sequence[Any], kwargs: dict[str, Any], caller: CodeType) -> Call | None:
        """None if there is nothing to do after it."""
        node = internals.running_node()
        if node is not None and internals.is_compiled_node(node):
            if not self.reruns_forward:
                return None
            node = None
        if node is None and facts.name == "zeros_like":  # In the backward pass, it is the gradient of a flat op.
            return None
        if is_optimizer_code(caller):
            self._note_updates(facts, list(_operands(facts.written, args, kwargs)))
            return None
        operands = list(_operands(facts.parameters, args, kwargs))
        if self.updates:
            self.finish_updates()
        if facts.way is Way.COMMUNICATES:
            self._note_collective(facts, operands)
            return None
        if node is None and not any(_is_derived(one) for one in operands):
            return self._before_data_op(facts, operands)
        statistics: list[Operand] = []
        if facts.statistics and args[facts.training_flag]:
            statistics = [one for one in operands if one.parameter in facts.statistics]
            operands = [one for one in operands if one.parameter not in facts.statistics]
        context = self.context(node, any(isinstance(one.given, Tensor) and one.given.requires_grad for one in operands))
        if facts.name == "copy_" and operands[0].contents and operands[0].contents.variables:
            source = operands[-1].given
            if isinstance(source, Tensor) and not _is_derived(operands[-1]) and not _is_bad_data(operands[-1]):
                self.dataflow.write(operands[0].given, operands[0].contents, self.dataflow.measured(source), context)
                operands[0].contents.variables[0].value = None  # Its dtype may differ.
                return None
        rows = _rows(operands) if facts.is_foreach else [operands]
        return Call(facts, context, [(row, self._inputs(row, context)) for row in rows], statistics)

    def after(self, call: Call, result: Any) -> None:
        facts, context = call.facts, call.context
        results = _tensors_in(result)[: facts.results]
        if context is None:
            return self._after_data_op(facts, *call.rows[0], results)
        for position, (operands, inputs) in enumerate(call.rows):
            written = [one for one in operands if one.parameter and one.parameter.is_written]
            made = [] if written else results[position : position + 1] if facts.is_foreach else results
            outputs = self._record(facts, context, operands, inputs, written, made)
            for tensor, contents, _ in call.statistics if outputs else ():
                if contents is not None and contents.variables:
                    self._update_statistic(tensor, contents, inputs[0], context)

    def context(self, node: Any, requires_grad: bool) -> Context:
        is_recording, clock = torch.is_grad_enabled(), self.clock
        has_few_probes = not self.wants_every_probe and clock.step >= _STEPS_WITH_EVERY_PROBE
        if node is not None:
            # Activation checkpointing computes forward values again. They have done their harm already, if any.
            is_own_code = internals.is_python_node(node) or self.backward_place is None
            place = current_place() if is_own_code or is_recording else self.backward_place
            assert place is not None
            is_again = is_recording and any(file.endswith("checkpoint.py") for file, _, _ in place.site.frames)
            forward = -1 if is_own_code or is_again else self._forward_ids.get(internals.node_number(node), -1)
            place = place._replace(site=variant(place.site, in_gradient=True))
            return Context(place, clock.moment(place, trains=True), False, forward, has_few_probes)
        place = current_place()
        if self.in_optimizer and not is_recording:
            place = place._replace(site=variant(place.site, in_optimizer=True))
        site = place.site
        is_forward = (is_recording and requires_grad) or place.model is not None
        if clock.is_over and is_forward and not (site.in_optimizer or site.in_metric):
            self.on_step_begin()
        taped = is_recording and not clock.is_over and (is_forward or clock.is_training)
        moment = clock.moment(place, trains=(taped and requires_grad) or site.in_optimizer)
        return Context(place, moment, taped and not site.in_metric, 0, has_few_probes)

    def note_view(self, facts: OpFacts, source: Any, view: Any) -> None:
        if not isinstance(source, Tensor) or internals.dense_part(source) is not source:
            return
        contents = find_contents(source)
        if contents is None:
            return
        if facts.name == op_kinds.DETACH and contents.whole and not self.clock.step and not internals.running_node():
            contents.detached_at = current_place().site
        elif contents.is_derived and isinstance(view, Tensor) and view.is_inference() and not contents_of(view):
            context = self.context(None, False)  # In inference mode such an op is not taken apart, and may copy.
            operands = [Operand(source, contents, None)]
            self._record(facts, context, operands, self._inputs(operands, context), [], [view])

    def finish_updates(self) -> None:
        updates, self.updates, context = self.updates, {}, self.update_context
        assert context is not None
        for variable, (name, inputs) in updates.items():
            if (tensor := variable.tensor()) is not None:
                value = self.dataflow.measured(tensor)
                value.is_gradient = True
                self.queue.add(name, context, inputs, [value])
                self.dataflow.write_variable(variable, value, context)

    def forget_forward_ops(self) -> None:
        if len(self._forward_ids) > _FORWARD_OPS_KEPT // 2:
            self._forward_ids.clear()

    def _inputs(self, operands: list[Operand], context: Context) -> list[Value]:
        inputs = []
        for given, contents, parameter in operands:
            if not isinstance(given, Tensor):
                inputs.append(_number(given))
            elif parameter is None or (parameter.is_read and not (parameter.is_written and _is_unset(contents))):
                inputs.append(self.dataflow.read(given, contents, context))
        return inputs

    def _record(
        self,
        facts: OpFacts,
        context: Context,
        operands: list[Operand],
        inputs: list[Value],
        written: list[Operand],
        made: list[Any],
    ) -> list[Value]:
        dataflow, tensors = self.dataflow, [*(one.given for one in written), *made]
        if written and written[0].parameter and written[0].parameter.is_read and _is_unset(written[0].contents):
            for value in inputs:  # Most of it may still be unset, so it is measured only when it is read.
                dataflow.add_part(written[0].given, written[0].contents, value, value.id)
            return []
        if not any(tensor.dtype in FLOATS for tensor in tensors):
            self._record_discrete(facts, context, inputs, made)
            return []
        outputs = [dataflow.measured(tensor, self._inferred(facts, context, inputs, tensor)) for tensor in tensors]
        is_gradient = bool(context.forward_id) or any(value.is_gradient for value in inputs)
        is_taped = context.taped and any(isinstance(one.given, Tensor) and one.given.requires_grad for one in operands)
        for value in outputs:
            value.is_gradient, value.is_taped = is_gradient, is_taped
        op = self.queue.add(facts.name, context, inputs, outputs)
        if outputs[0].is_finite is False and not written:
            _count_inputs(operands, inputs)
        if is_taped or (context.forward_id and torch.is_grad_enabled()):
            self._forward_ids.setdefault(internals.next_node_number() - 1, outputs[0].id)
        if context.taped and facts.kind.activation:
            activation = PYTORCH.activation(facts.name, context.place.site.frames)
            op.units = activation and unit_summary(tensors[0], activation)
        for (tensor, _, _), value in zip(written, outputs, strict=False):
            if is_gradient and tensor.requires_grad and tensor.is_leaf:
                variables.variable_of(tensor)  # A plain tensor that is trained by hand.
            dataflow.write(tensor, contents_of(tensor), value, context)
        for tensor, value in zip(made, outputs[len(written) :], strict=True):
            if contents_of(tensor) is None:
                set_contents(tensor, Contents(value, is_derived=True))
        return outputs

    def _inferred(self, facts: OpFacts, context: Context, inputs: list[Value], tensor: Any) -> Measurement | None:
        """A measurement that needs no pass over the result, if the inputs tell enough."""
        if not facts.is_bounded or tensor.dtype not in FLOATS:
            return None
        if facts.name == "clone" and inputs[0].size == tensor.numel():
            return inputs[0].measurement
        is_sure = context.has_few_probes and tensor.dim() > 0 and all(value.is_finite for value in inputs)
        return Measurement(tensor, is_finite=True) if is_sure else None

    def _record_discrete(self, facts: OpFacts, context: Context, inputs: list[Value], made: list[Any]) -> None:
        """To compare a value is no use of it that could hide it, so such an op takes only those that are finite."""
        if facts.name == "ne" and not inputs[-1].is_finite and inputs[-1].number is not None:
            self.queue.take_back("abs", inputs[0])  # That is how `isfinite` is made.
        outputs = [self.dataflow.measured(tensor) for tensor in made]
        for tensor, value in zip(made, outputs, strict=True):
            set_contents(tensor, Contents(value, is_derived=True))
        if context.taped and outputs and any(value.is_taped for value in inputs):
            self.queue.add(facts.name, context, [value for value in inputs if value.is_finite], outputs)

    def _update_statistic(self, tensor: Any, contents: Contents, batch: Value, context: Context) -> None:
        """A running mean takes in whatever is wrong with the batch, and is measured when it is next read."""
        if not batch.is_finite:
            self.dataflow.write(tensor, contents, batch, context)
        contents.variables[0].value = None

    def _note_updates(self, facts: OpFacts, operands: list[Operand]) -> None:
        for tensor, contents, _ in operands:
            if contents is None:
                continue
            if not contents.variables:
                if not facts.name.startswith("_fused"):  # Those are said to write the gradients too.
                    set_contents(tensor, None)
                continue
            variable = variables.variable_of(tensor) if variables.is_known(tensor) else contents.variables[0]
            if variable is None or (weight := variable.tensor()) is None:
                continue
            if not self.updates:
                place = current_place()
                place = place._replace(site=variant(place.site, in_optimizer=True))
                self.update_context = Context(place, self.clock.moment(place, trains=True))
            assert self.update_context is not None
            if (earlier := self.updates.get(variable)) is None:
                given = [one for one in (weight, weight.grad) if one is not None]
                inputs = [self.value_of(one, self.update_context) for one in given]
            self.updates[variable] = Update(facts.name, earlier.inputs if earlier else inputs)

    def value_of(self, tensor: Any, context: Context) -> Value:
        dense = internals.dense_part(tensor)
        return Value() if dense is None else self.dataflow.read(dense, find_contents(dense), context)

    def _note_collective(self, facts: OpFacts, operands: list[Operand]) -> None:
        """It goes on in the background, so its result is measured when that is read."""
        tensors = [one for one in operands if isinstance(one.given, Tensor) and one.given.dtype in FLOATS]
        for tensor, contents, _ in tensors if any(map(_is_derived, tensors)) else ():
            if contents is None:
                set_contents(tensor, contents := Contents())
            for variable in contents.variables:
                variable.value = None
            if not contents.variables:
                contents.is_derived, contents.collective = True, facts.name

    def _before_data_op(self, facts: OpFacts, operands: list[Operand]) -> Call | None:
        """Data is recorded only where it makes NaN or Inf, or hands on such. That takes a look, which a host can."""
        tensors = [one for one in operands if isinstance(one.given, Tensor)]
        hands_on = any(map(_is_bad_data, tensors))
        written = [one for one in tensors if one.parameter and one.parameter.is_written]
        may_fail = not facts.is_bounded and not facts.is_foreach and len(written) < len(tensors) + facts.kind.is_risky
        if (hands_on or (may_fail and facts.name != "copy_")) and all(is_on_host(one.given) for one in tensors):
            return Call(facts, None, [(operands, self._data_inputs(operands) if written else [])])
        for tensor, contents, _ in written:
            if contents is not None:
                set_contents(tensor, Contents(is_unset=True) if contents.is_unset else None)
        return None

    def _data_inputs(self, operands: list[Operand]) -> list[Value]:
        def value_of(given: Any, contents: Contents | None) -> Value:
            if not isinstance(given, Tensor):
                return _number(given)
            return (
                contents.whole
                if contents and contents.is_bad_data and contents.whole
                else self.dataflow.measured(given)
            )

        return [value_of(given, own) for given, own, parameter in operands if parameter and parameter.is_read]

    def _after_data_op(self, facts: OpFacts, operands: list[Operand], inputs: list[Value], results: list[Any]) -> None:
        tensor = next((one for one in results if one.dtype in FLOATS and is_on_host(one)), None)
        if tensor is None:
            return
        value, earlier = self.dataflow.measured(tensor), contents_of(tensor)
        hands_on = any(map(_is_bad_data, operands))
        if earlier is not None and not earlier.is_bad_data:
            set_contents(tensor, None)
        if value.is_finite and not hands_on:
            return
        inputs = inputs or self._data_inputs(operands)
        if not hands_on and not all(one.is_finite for one in inputs):
            return  # It came from outside, and is told when a model takes it.
        if self.clock.is_over:
            self.on_step_begin()
        place = current_place()
        context = Context(place, self.clock.moment(place, trains=False), taped=not (hands_on or place.in_loader))
        is_in_place = any(one.parameter and one.parameter.is_written for one in operands)
        for operand, given in zip(operands, inputs, strict=False) if not hands_on else ():
            if given.measurement is not None and operand.given.dim():
                self.queue.add(op_kinds.BATCH, context, [], [given]).data = None if is_in_place else operand.given
        if not is_in_place:
            _count_inputs(operands, inputs)
        self.queue.add(facts.name, context, inputs, [value])
        is_older = hands_on and all(one.is_finite or one.stamp != self.clock.stamp for one in inputs)
        value.stamp = object() if place.in_loader or is_older else self.clock.stamp
        if earlier is None or fills_its_storage(tensor):
            set_contents(tensor, None if value.is_finite else Contents(value, is_bad_data=True))


def _operands(parameters: Sequence[Parameter], args: Sequence[Any], kwargs: dict[str, Any]) -> Iterator[Operand]:
    count = len(args)
    for parameter in parameters:
        given = args[parameter.position] if parameter.position < count else kwargs.get(parameter.name)
        for one in _flattened(given) if isinstance(given, list | tuple) else (given,):
            if isinstance(one, Tensor):
                if (dense := internals.dense_part(one)) is not None:
                    yield Operand(dense, find_contents(dense), parameter)
            elif isinstance(one, float | int) and (parameter.is_operand or not math.isfinite(one)):
                yield Operand(one, None, parameter)


def _flattened(nest: Sequence[Any]) -> list[Any]:
    return [one for part in nest for one in (part if isinstance(part, list) else (part,))]


def _rows(operands: list[Operand]) -> list[list[Operand]]:
    """A parameter with as many values as the first has one for each row. Any other is for all, and is only read."""
    columns: dict[Parameter | None, list[Operand]] = {}
    for operand in operands:
        columns.setdefault(operand.parameter, []).append(operand)
    first, *others = columns.values()
    shared = [own if len(own) == len(first) else own[:1] * len(first) for own in others]
    read = [[one._replace(parameter=None) for one in own] if own[0].parameter[3] else own for own in shared]  # type: ignore[index]
    return [list(row) for row in zip(first, *read, strict=True)]


def _tensors_in(result: Any) -> list[Any]:
    results = result if isinstance(result, list | tuple) else (result,)
    dense = (internals.dense_part(one) for one in _flattened(results) if isinstance(one, Tensor))
    return [one for one in dense if one is not None]


def _is_derived(operand: Operand) -> bool:
    contents, given = operand.contents, operand.given
    return (contents is not None and contents.is_derived) or (isinstance(given, Tensor) and given.requires_grad)


def _is_bad_data(operand: Operand) -> bool:
    return operand.contents is not None and operand.contents.is_bad_data


def _is_unset(contents: Contents | None) -> bool:
    return contents is not None and contents.is_unset


def _number(number: float) -> Value:
    value = Value()
    value.number = float(number)
    return value


def _count_inputs(operands: list[Operand], inputs: list[Value]) -> None:
    """For the explanation of an op that has just failed, while its inputs are at hand."""
    if len(operands) == len(inputs) and all(value.is_finite for value in inputs):
        for (given, _, _), value in zip(operands, inputs, strict=True):
            if value.measurement is not None and value.size == given.numel():
                value.measurement.count(given)
