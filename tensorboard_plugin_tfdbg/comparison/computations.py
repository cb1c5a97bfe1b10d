"""One step of a function, or of the eager ops, as a flat list of tensors that each know what they are made from."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..diagnosis.explain.names import variable_name
from ..diagnosis.propagation.ledger import VariableKey
from ..diagnosis.results import Phase
from ..dialects.kinds import OpKind, Role
from ..dialects.ops import Graph, Op, TensorName
from ..store.index.stacks import NO_STACK, Stack
from ..store.model.refs import ExecutionRef
from ..structure.gradients import forward_op
from ..structure.navigator import Navigator

Input = TypeVar("Input")

_HAND_ON = (Role.CAST, Role.IDENTITY, Role.PLACEHOLDER, Role.CALL)
_RATE_NAME = re.compile(r"(^|[/_.])(learning_rate|lr)(:0)?$")
_FROM_PYTHON = OpKind(Role.CONSTANT)


@dataclass(eq=False, slots=True)
class Tensor:
    type: str  # Empty for a value that an eager op was given by Python: data or a constant.
    kind: OpKind
    stack: Stack
    slot: int = 0
    op: Op | None = None
    execution: int | None = None  # If it is eager.
    parents: list[Tensor] = dataclasses.field(default_factory=list)
    children: list[Tensor] = dataclasses.field(default_factory=list)
    forward: Op | None = None  # Of a gradient in a graph.
    variable: VariableKey | None = None  # That it reads or writes.
    variable_name: str | None = None
    phase: Phase = "forward"
    number: int = 0  # Its place in the step.
    uses_variables: bool = False
    uses_gradient: bool = False
    dtype: str | None = None  # Only a tensor that was measured has one.
    size: int | None = None

    @property
    def hands_on(self) -> bool:
        """Whether it has the values of its one parent, perhaps in another dtype."""
        is_carried = self.kind.role is Role.PLACEHOLDER and self.is_in_loop
        return self.kind.role in _HAND_ON and len(self.parents) == 1 and not is_carried

    @property
    def is_in_loop(self) -> bool:
        return self.op is not None and self.op.graph.kind.is_loop_body

    @property
    def is_input(self) -> bool:
        return self.kind.is_entry or (self.kind.role is Role.PLACEHOLDER and not self.parents)

    @property
    def is_state(self) -> bool:
        """A variable, as the step finds it."""
        return self.kind.role is Role.READ and not any(parent.kind.role is Role.WRITE for parent in self.parents)

    @property
    def is_rate(self) -> bool:
        name = self.variable_name or (self.op.name if self.op and not self.parents else "")
        return self.stack.in_rate_schedule or bool(_RATE_NAME.search(name))

    @property
    def is_bookkeeping(self) -> bool:
        """Metrics and loss scaling do not change what is learned."""
        return self.stack.in_metric or (self.stack.scales_loss and not self.uses_gradient and not self.is_rate)

    @property
    def source(self) -> Tensor:
        """Looking through casts and the like."""
        tensor = self
        while tensor.hands_on:
            tensor = tensor.parents[0]
        return tensor


def ancestors(tensors: Iterable[Tensor]) -> set[Tensor]:
    """With the tensors themselves."""
    found = set(pending := list(tensors))
    while pending:
        new = [parent for parent in pending.pop().parents if parent not in found]
        found.update(new)
        pending += new
    return found


def graph_tensors(
    navigator: Navigator, top: Graph, measured: Iterable[tuple[Op, int]], call: int | None
) -> dict[tuple[Op, int], Tensor]:
    """Those that are measured or written, and all that goes into them. Nested functions are laid out in place."""
    wiring, stacks = navigator.wiring, navigator.recording.stacks
    order = {op: number for number, op in enumerate(_in_order(navigator, top))}
    parents: dict[tuple[Op, int], list[tuple[Op, int]]] = {}
    pending = [*measured, *((op, 0) for op in order if op.kind.variables_written and not top.is_session_graph)]
    last_writes, write_before = dict[Op | None, Op](), dict[Op, Op]()
    for op in () if top.is_session_graph else order:
        if op.kind.role is Role.READ and (write := last_writes.get(wiring.variable(op, 0))):
            write_before[op] = write
        elif op.kind.variables_written:
            last_writes[wiring.variable(op, 0)] = op
    while pending:
        op, slot = key = pending.pop()
        if key not in parents and op in order:
            feeds = [*_feeds(navigator, op, slot), *([(write_before[op], 0)] if op in write_before else [])]
            parents[key] = [feed for feed in feeds if order.get(feed[0], len(order)) < order[op]]
            pending += parents[key]
    tensors: dict[tuple[Op, int], Tensor] = {}
    for op, slot in sorted(parents, key=lambda key: (order[key[0]], key[1])):
        tensor = tensors[op, slot] = Tensor(op.type, op.kind, stacks[op.stack], slot, op)
        tensor.parents = [tensors[key] for key in parents[op, slot]]
        if wiring.is_backward(op):
            tensor.phase, tensor.forward = "backward", forward_op(navigator, op)
        if op.kind.role in (Role.READ, Role.WRITE) and (handle := wiring.variable(op, 0)):
            tensor.variable = (None if call is None else navigator.argument_id(call, handle)) or handle
    _connect(navigator, list(tensors.values()))
    return tensors


def eager_tensors(navigator: Navigator, indices: Sequence[int]) -> list[Tensor]:
    """Of these executions. Where some train, those are left out that only make first values for variables."""
    recording, executions = navigator.recording, navigator.recording.executions
    by_id: dict[int, Tensor] = {}  # A variable's handle stands for its last write.
    tensors: list[Tensor] = []
    for index in indices:
        ran, taken, parents = executions.type_of(index), executions.ids_taken(index), []
        for tensor_id in () if ran.function else _used(ran.kind, taken):
            if tensor_id not in by_id:
                by_id[tensor_id] = Tensor("", _FROM_PYTHON, NO_STACK)
                tensors.append(by_id[tensor_id])
            parents.append(by_id[tensor_id])
        if ran.kind.role is Role.READ and taken and (write := by_id.get(taken[0])) and write.uses_gradient:
            parents.append(write)
        kind = OpKind(Role.CALL) if ran.function else ran.kind
        for slot, tensor_id in enumerate(executions.ids_made(index) or taken[: bool(kind.variables_written)]):
            tensor = Tensor(ran.function or ran.op_type, kind, recording.execution_stack(index), slot, None, index)
            tensor.parents, tensor.phase = parents, "backward" if recording.is_backward(index) else "forward"
            tensor.variable = taken[0] if taken and kind.role in (Role.READ, Role.WRITE) else None
            tensor.uses_variables = bool(ran.function)
            tensor.uses_gradient = tensor.phase == "backward" or any(parent.uses_gradient for parent in parents)
            by_id[tensor_id] = tensor
            tensors.append(tensor)
    _connect(navigator, tensors)
    if recording.has_eager_steps:
        kept = ancestors(
            one for one in tensors if one.uses_gradient or (one.uses_variables and not one.kind.only_stores)
        )
        tensors = [tensor for tensor in tensors if tensor in kept]
        for number, tensor in enumerate(tensors):
            tensor.number, tensor.children = number, [child for child in tensor.children if child in kept]
    return tensors


def _in_order(navigator: Navigator, top: Graph) -> list[Op]:
    wiring = navigator.wiring
    if top.id not in wiring.links:
        return sorted((op for graph in wiring.family(top) for op in graph.ops[:]), key=lambda op: op.number)

    def within(graph: Graph) -> Iterator[Op]:
        for op in graph.ops[:]:
            for body in wiring.bodies(op) if op.kind.runs_graphs else ():
                yield from within(body)
            yield op

    return list(within(top))


def _feeds(navigator: Navigator, op: Op, slot: int) -> list[tuple[Op, int]]:
    """What a loop carries from one iteration to the next is left out."""
    wiring, names = navigator.wiring, list[tuple[Graph, TensorName]]()
    if op.kind.role is Role.PLACEHOLDER:
        owner, argument = wiring.owner(op.graph), wiring.argument(op) if wiring.is_parameter(op) else None
        names += [(owner.graph, argument)] if owner and argument else []
    elif op.kind.runs_graphs:
        bodies = wiring.bodies(op)[-1:] if op.kind.role is Role.LOOP else wiring.bodies(op)
        names += [(body, TensorName(one.name, 0)) for body in bodies for one in wiring.results(body)[slot : slot + 1]]
    else:
        inputs = op.inputs[slot : slot + 1] if op.kind.pairs_slots else _used(op.kind, op.inputs)
        names += [(op.graph, name) for name in inputs]
    return [(graph.by_name[name], slot) for graph, (name, slot) in names if name in graph.by_name]


def _used(kind: OpKind, inputs: Sequence[Input]) -> Sequence[Input]:
    """Without handles, and without the tensors of which an op takes only the shape."""
    if kind.reads_dataset or kind.is_random or (kind.ignores_values and not kind.is_stepwise):
        return ()
    return inputs[1 if kind.role is Role.READ else kind.variables_written :]


def _connect(navigator: Navigator, tensors: list[Tensor]) -> None:
    names: dict[VariableKey, str] = {}
    for number, tensor in enumerate(tensors):
        tensor.number = number
        for parent in tensor.parents:
            parent.children.append(tensor)
        tensor.uses_variables |= tensor.kind.role is Role.READ or any(one.uses_variables for one in tensor.parents)
        tensor.uses_gradient = tensor.phase == "backward" or any(one.uses_gradient for one in tensor.parents)
        if tensor.phase != "backward" and (tensor.uses_gradient or tensor.stack.in_optimizer):
            tensor.phase = "update"
        elif tensor.is_input:
            tensor.phase = "input"
        if (key := tensor.variable) is not None:
            if key not in names:
                user = None if tensor.execution is None else ExecutionRef(tensor.execution)
                names[key] = variable_name(navigator, key, user)
            tensor.variable_name = names[key]
            if tensor.kind.only_stores:  # It has no value to measure, but what it stores has.
                for stored in (one for one in tensor.parents if one.phase == "update" and one.variable is None):
                    stored.variable, stored.variable_name = key, names[key]
