"""Takes a copy of one function apart: its ops, their tensors, and the functions that they call."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....dialects.tensorflow import op_kinds
from ....formats.health import Health, health_of
from ....formats.protos import Mode
from ....writing.descriptions import Frame, Graph, Op, Site, new_tensor_ids
from ...core.library_folders import with_layer_line
from .. import internals
from ..internals import Function, tf
from ..provenance import creation_frames, notes_on
from .nodes import Nodes, copy_name, node_name
from .scratch_outputs import is_scratch

# TensorFlow may swap such a function for another with the same signature, so it must keep its own.
_INTERCHANGEABLE = ("api_implements", "_implements")
FLOATS = frozenset({tf.float16, tf.bfloat16, tf.float32, tf.float64, tf.complex64, tf.complex128})
_DIFFERENTIABLE = FLOATS | {tf.variant, tf.resource}
MUST_COMPILE = "_XlaMustCompile"
# A node of ours would fall outside a TPU's computation, and split it.
_ON_A_TPU = op_kinds.names("TPUReplicateMetadata TPUReplicatedInput TPUPartitionedCall TPUCompile")
NO_TPU = "it runs on a TPU, which tfdbg does not support. Reproduce the fault on a CPU or a GPU"
_TRACING = "_create_concrete_function"


class Tensor(NamedTuple):
    reference: str  # By which a node takes it.
    site: Site


@dataclass(eq=False)
class Member:
    op: Op
    graph: Graph
    node: Any  # None for a parameter.
    source: Any  # TensorFlow's own Operation.
    references: list[str]  # Of its outputs.
    inputs: list[tuple[Member, int]] = field(default_factory=list)
    live: bool = True  # TensorFlow would not prune it.

    @functools.cached_property
    def outputs(self) -> list[Tensor]:
        device, found = self.source.device, []
        for slot, (reference, tensor) in enumerate(zip(self.references, self.source.outputs, strict=False)):
            shape = (
                None if tensor.shape.rank is None or not self.graph.has_true_shapes else tuple(tensor.shape.as_list())
            )
            site = Site(self.graph, self.op, slot, tensor.dtype.base_dtype, shape, device, is_scratch(tensor))
            found.append(Tensor(reference, site))
        return found

    @functools.cached_property
    def updated(self) -> list[Site]:
        """The variables that it updates, as it leaves them. Each has the slot of its input."""
        slots, attrs = range(_variables_updated(self.op.type)), self.node.attr if self.node is not None else {}
        dtype = tf.as_dtype(attrs["T" if "T" in attrs else "dtype"].type) if slots else None
        return [Site(self.graph, self.op, slot, dtype, None, self.source.device) for slot in slots if dtype in FLOATS]

    @functools.cached_property
    def constant(self) -> Health | None:
        is_constant = self.node is not None and self.node.op == "Const"
        return health_of(Mode.FULL_TENSOR, self.node.attr["value"].tensor) if is_constant else None


def _variables_updated(op_type: str) -> int:
    """How many must be read after the op: it may overflow, or be TF1's, whose reads may come too late to trust.

    A sparse update of a resource is left out, since to read a large table would copy it.
    """
    is_resource = op_type.startswith("Resource") or op_type.endswith("VariableOp")
    is_left_out = op_kinds.only_stores(op_type) or any(word in op_type for word in ("Sparse", "Scatter"))
    return 0 if is_resource and is_left_out else op_kinds.variables_written(op_type)


class Callee(NamedTuple):
    attr: Any  # The NameAttrList that names it.
    function: Function


class Body:
    def __init__(
        self,
        function: Function,
        outer: Graph,
        owner: Member | None = None,
        caller: Body | None = None,
        plan: Graph | None = None,
    ) -> None:
        """With the `plan` of an earlier copy, the traces of both belong to the same graphs and ops."""
        self.definition = internals.definition_of(function)
        self.definition.signature.name = self.name = copy_name(self.definition.signature.name)
        self.source, self._is_planned = function.graph, plan is not None
        self.graph = plan or Graph(self.source.name, outer, in_dataset=outer.in_dataset)
        self.graph.has_true_shapes = outer.has_true_shapes and not internals.takes_variables_of_any_shape(function)
        self.under_xla: bool = must_compile(self.definition) or (caller is not None and caller.under_xla)
        self.nodes = Nodes(self.definition.node_def, under_xla=self.under_xla)
        self._callers: _Callers | None = caller._callers if caller else None
        self._inner: dict[Member, list[Body]] = {}
        if owner is not None and plan is None:
            self.graph.owner = owner.op
            self.graph.first_input = int(owner.op.type in op_kinds.BRANCHES - op_kinds.CALLS)
            outer.inner.setdefault(owner.op, []).append(self.graph)
            if owner.op.type in op_kinds.CALLS:
                self._callers = None if self.graph.name.startswith("__backward_") else _Callers(owner.op.frames)
        self.members, self.results = self._take_apart()
        self.parameters = self.members[: len(self.source.inputs)]

    def inner(self, member: Member) -> list[Body]:
        """The function of a call, the branches of a conditional, or the body of a loop. None for any other op."""
        if not member.live or (member.op.type not in op_kinds.BRANCHES and member.op.type not in op_kinds.LOOPS):
            return []
        if member not in self._inner:
            callees = self.callees(member)[member.op.type in op_kinds.LOOPS :]
            plans = self.graph.inner.get(member.op, []) if self._is_planned else [None] * len(callees)
            pairs = zip(callees, plans, strict=True)
            self._inner[member] = [Body(callee.function, self.graph, member, self, plan) for callee, plan in pairs]
        return self._inner[member]

    def family(self) -> Iterator[Body]:
        yield self
        for member in self.members:
            for inner in self.inner(member):
                yield from inner.family()

    def callees(self, member: Member) -> list[Callee]:
        return callees_of(member.node, self.source) if member.node is not None else []

    def _take_apart(self) -> tuple[list[Member], list[tuple[Member, int]]]:
        definition, notes = self.definition, notes_on(self.source)
        if not self._is_planned:
            notes.planned_as = self.graph.id
        parameters = [tensor.op for tensor in self.source.inputs]
        # Nodes are in the order of the ops, though some were renamed. Ops built later are not among them.
        taken = set(parameters)
        others = (op for op in self.source.get_operations() if op not in taken)
        by_name: dict[str, Member] = {}

        def add(name: str, source: Any, node: Any, references: list[str]) -> None:
            planned = self.graph.ops[len(by_name)] if self._is_planned else None
            op = planned or describe_op(source, len(references), self._callers)
            by_name[name] = Member(op, self.graph, node, source, references)

        for argument, source in zip(definition.signature.input_arg, parameters, strict=True):
            add(argument.name, source, None, [argument.name])
        for node, source in zip(definition.node_def, others, strict=False):
            if node.op != source.type:
                raise ValueError(f"its node {node.name} is a {node.op}, and no {source.type}")
            add(node.name, source, node, _output_references(node, self.source))
        members = list(by_name.values())
        producers = {name: (member, slot) for member in members for slot, name in enumerate(member.references)}
        for member in members[len(parameters) :]:
            member.inputs = [producers[name] for name in member.node.input if name[0] != "^"]
        results = [producers[definition.ret[argument.name]] for argument in definition.signature.output_arg]
        _mark_live(definition, by_name)
        if not self._is_planned:
            for member in members:
                member.op.inputs = [f"{producer.op.name}:{slot}" for producer, slot in member.inputs]
            self.graph.ops = [member.op for member in members]
            self.graph.differentiations = notes.differentiations[:]
            self.graph.parameters = [op.name for op in parameters]
            self.graph.arguments = len(parameters) - len(self.source.internal_captures)
            for result in results:
                self._add_result(*result)
        return members, results

    def _add_result(self, member: Member, slot: int) -> None:
        op, graph = member.op, self.graph
        if op.type == "Identity" and any(function == "mark_as_return" for _, _, function in op.frames):
            graph.returned += graph.returned == len(graph.results)
        if op.type != "Identity":  # As for the values that a function saves for its gradient.
            op = Op(f"result_{len(graph.results)}", "Identity", [f"{op.name}:{slot}"], new_tensor_ids(1), op.frames)
            graph.ops.append(op)
        graph.results.append(op.name)


class _Callers:
    """A function keeps the stack of the call that traced it. This puts that of another call in its place."""

    def __init__(self, frames: tuple[Frame, ...]) -> None:
        self._frames = frames
        self._depth: int | None = None

    def above(self, frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        if self._depth is None:  # The first op is built by the tracing itself, and in no branch.
            self._depth = max((depth for depth, frame in enumerate(frames) if frame[2] == _TRACING), default=0)
        traced_there = self._depth and self._depth < len(frames) and frames[self._depth][2] == _TRACING
        return self._frames + frames[self._depth :] if traced_there else frames


def describe_op(source: Any, output_count: int, callers: _Callers | None = None) -> Op:
    if source.type in _ON_A_TPU:
        raise NotImplementedError(NO_TPU)
    notes, frames = notes_on(source.graph), creation_frames(source)
    frames = with_layer_line(callers.above(frames) if callers else frames, notes.layer_lines.get(source.name))
    op = Op(
        source.name, _type_of(source), [], new_tensor_ids(max(output_count, _variables_updated(source.type))), frames
    )
    op.layer = notes.layers.get(source.name)
    op.is_discrete = all(tensor.dtype not in _DIFFERENTIABLE for tensor in source.outputs)
    if source.name in notes.forward:
        theirs, name = notes.forward[source.name]
        op.forward = (theirs.planned_as, name) if theirs.planned_as else None
    return op


def _type_of(source: Any) -> str:
    """TensorFlow calls its CTC loss through a function that it may swap, which cannot be looked into."""
    function = (
        internals.function_named(source.graph, source.get_attr("f").name) if source.type in op_kinds.CALLS else None
    )
    attrs = function.cached_definition.attr if function else {}
    is_ctc = "api_implements" in attrs and attrs["api_implements"].s.startswith(b"ctc_loss")
    return "CTCLoss" if is_ctc and not function.graph.name.startswith("__backward") else str(source.type)  # type: ignore[union-attr]


def callees_of(node: Any, graph: Any) -> list[Callee]:
    """The functions of a call, a branch or a loop, a loop's condition first. None unless all can be copied."""
    if node.op in op_kinds.CALLS or (node.op.endswith(("Dataset", "DatasetV2", "DatasetV4")) and "f" in node.attr):
        attrs = [node.attr["f"].func]
    elif node.op in op_kinds.LOOPS:
        attrs = [node.attr["cond"].func, node.attr["body"].func]
    elif node.op in ("If", "StatelessIf"):
        attrs = [node.attr["then_branch"].func, node.attr["else_branch"].func]
    else:
        attrs = list(node.attr["branches"].list.func) if node.op in op_kinds.BRANCHES else []
    callees = [Callee(attr, internals.function_named(graph, attr.name)) for attr in attrs]
    return callees if all(callee.function and can_copy(callee.function) for callee in callees) else []


def can_copy(function: Function) -> bool:
    return not any(name in function.cached_definition.attr for name in _INTERCHANGEABLE)


def must_compile(definition: Any) -> bool:
    """Of a function, or of a node that calls one."""
    return MUST_COMPILE in definition.attr and bool(definition.attr[MUST_COMPILE].b)


def plain_caller(body: Body, result_count: int) -> tuple[Any, Nodes, Any]:
    """A function that takes the name of a compiled one and calls it, for what XLA cannot do, or would be slow at.

    It returns the first results. Also gives its nodes, and the node of the call.
    """
    compiled, caller = body.definition, internals.FunctionDef(signature=body.definition.signature)
    caller.signature.ClearField("control_output")
    del caller.signature.output_arg[result_count:]
    compiled.signature.name = copy_name(body.name)
    nodes, parameters = Nodes(caller.node_def), compiled.signature.input_arg
    taken, given = ([tf.as_dtype(one.type) for one in side] for side in (parameters, compiled.signature.output_arg))
    attrs = {"Tin": tuple(taken), "Tout": tuple(given), "f": compiled.signature.name}
    nodes.add("StatefulPartitionedCall", *(parameter.name for parameter in parameters), **attrs)
    call = caller.node_def[-1]
    call.name = "compiled/call"  # Outside our scope, since its errors are the program's.
    call.attr[MUST_COMPILE].b = True
    del call.attr["_XlaCompile"]
    for index, result in enumerate(caller.signature.output_arg):
        caller.ret[result.name] = f"{call.name}:output:{index}"
    return caller, nodes, call


def add_result(definition: Any, name: str, reference: str, dtype: Any) -> None:
    definition.signature.output_arg.add(name=name, type=dtype.as_datatype_enum)
    definition.ret[name] = reference


def add_control_result(definition: Any, name: str, node: str) -> None:
    definition.signature.control_output.append(name)
    definition.control_ret[name] = node


def add_output(node: Any, types_attr: str, dtype: Any, shape: Sequence[int | None] | None) -> str:
    """To a call, a conditional or a loop."""
    types = node.attr[types_attr].list.type
    for name in ("output_shapes", "_output_shapes"):
        if name in node.attr and len(node.attr[name].list.shape) == len(types):
            node.attr[name].list.shape.append(tf.TensorShape(shape).as_proto())
    node.ClearField("experimental_type")
    types.append(dtype.as_datatype_enum)
    return f"{node.name}:output:{len(types) - 1}"


def add_parameter(definition: Any, name: str, dtype: Any, shape: Sequence[int | None] | None) -> None:
    definition.signature.input_arg.add(name=name, type=dtype.as_datatype_enum)
    if "_input_shapes" in definition.attr:
        definition.attr["_input_shapes"].list.shape.append(tf.TensorShape(shape).as_proto())


def _output_references(node: Any, graph: Any) -> list[str]:
    definition = internals.op_definition(node.op) or internals.legacy_definition(graph, node.op).signature
    return [
        f"{node.name}:{output.name}:{index}"
        for output in definition.output_arg
        for index in range(_length(node, output))
    ]


def _length(node: Any, output: Any) -> int:
    if output.number_attr:
        return int(node.attr[output.number_attr].i)
    return len(node.attr[output.type_list_attr].list.type) if output.type_list_attr else 1


def _mark_live(definition: Any, by_name: dict[str, Member]) -> None:
    live = {*map(node_name, definition.ret.values()), *definition.control_ret.values()}
    live.update(node.name for node in definition.node_def if is_stateful(node.op))
    pending = list(live)
    while pending:
        node = by_name[pending.pop()].node
        for name in (node_name(reference.lstrip("^")) for reference in (node.input if node is not None else ())):
            if name not in live:
                live.add(name)
                pending.append(name)
    for name, member in by_name.items():
        member.live = name in live


@functools.cache
def is_stateful(op_type: str) -> bool:
    return bool(getattr(internals.op_definition(op_type), "is_stateful", False))
