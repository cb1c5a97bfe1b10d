"""The thorough way: a copy of a function that sends every value of every chosen tensor to the mailbox."""

from __future__ import annotations

import enum
import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ...diagnosis import op_kinds
from ...formats.health import Health, health_of
from ...formats.messages import Mode
from ...formats.tensors import stored_elements
from .. import internals
from ..internals import Function, tf
from . import ordering, probes, selection
from .bodies import Body, Callee, Member, Tensor
from .layout import Layout
from .logged import LoggedCopies
from .mailbox import Box, Gate, Outbox, Sender, numbers_in
from .nodes import Nodes, copy_name, node_name
from .plan import Site, Trace

MUST_COMPILE = "_XlaMustCompile"
_COMPILED_DTYPES = selection.FLOATS | {tf.bool, tf.int8, tf.int16, tf.int32, tf.int64, tf.uint8, tf.uint32, tf.uint64}
_STATEFUL = {
    **{"PartitionedCall": "StatefulPartitionedCall", "StatelessIf": "If"},
    **{"StatelessCase": "Case", "StatelessWhile": "While"},
}


class Payload(enum.Enum):
    SHAPE = enum.auto()
    COUNTS = enum.auto()
    TENSOR = enum.auto()


Choice = Callable[[str, Any], Payload | None]  # By op type and dtype.


class QueuedCopies:
    def __init__(
        self, choose: Choice, copy_dataset_stage: Callable[[Function], str | None], box: Box, gate: Gate | None = None
    ) -> None:
        self.senders: list[Sender] = []
        self.definitions: list[Any] = []
        self._choose, self._copy_dataset_stage, self._box, self._gate = choose, copy_dataset_stage, box, gate

    def instrument(self, body: Body, *, holds_results: bool = False) -> None:
        """With `holds_results`, the results wait for the letters, which could otherwise be pruned or come late."""
        definition, nodes, previous = self._wrap_compiled(body) if body.under_xla else self._add_senders(body)
        nodes.device = ""
        sent = node_name(nodes.add("NoOp", *(f"^{name}" for name in previous)))
        definition.signature.control_output.append("tfdbg_sent")
        definition.control_ret["tfdbg_sent"] = sent
        definition.signature.is_stateful |= not body.graph.in_dataset  # Or its iterator could not be checkpointed.
        for result in definition.signature.output_arg if holds_results else ():
            if (dtype := tf.as_dtype(result.type)).is_numpy_compatible:
                definition.ret[result.name] = nodes.add("Identity", definition.ret[result.name], f"^{sent}", T=dtype)
        self.definitions.append(definition)

    def send(self, nodes: Nodes, outbox: Outbox, tensor: Tensor, after: list[str]) -> str | None:
        payload = self._payload(tensor.site)
        if payload is None:
            return None
        sender = self._sender(functools.partial(_read, payload, tensor.site))
        return outbox.send(sender, *_probe(nodes, payload, tensor), after)

    def _payload(self, site: Site) -> Payload | None:
        payload = self._choose(site.op.type, site.dtype)
        return payload if payload == Payload.SHAPE or selection.is_meaningful(site.op.type, site.slot) else None

    def _sender(self, read: Callable[[bytes], Iterable[Trace]]) -> Sender:
        self.senders.append(Sender(read, self._box))
        return self.senders[-1]

    def _outbox(self, nodes: Nodes) -> Outbox:
        return Outbox(nodes, self._gate.add_test(nodes) if self._gate else None)

    def _add_senders(self, body: Body) -> tuple[Any, Nodes, list[str]]:
        outbox, previous = self._outbox(body.nodes), list[str]()  # Each letter waits for the last.
        for member in body.members:
            if _is_filler(member):
                continue
            callees = body.callees(member)
            if callees and "Dataset" in member.op.type:
                callees[0].attr.name = self._copy_dataset_stage(callees[0].function) or callees[0].attr.name
            elif callees and member.live:
                self.descend(member, callees, body)
                member.node.op = _STATEFUL.get(member.node.op, member.node.op)
                previous = [*previous, member.node.name]
            for tensor in member.outputs if member.live or not callees else ():
                if sent := self.send(body.nodes, outbox, tensor, previous):
                    previous = [sent]
        if body.graph.owner is not None and body.graph.owner.type in op_kinds.LOOPS:
            end = [ordering.end_of_round(body.graph)]
            previous = [outbox.send(self._sender(lambda _: end), body.nodes.integers(0), tf.int32, previous)]
        return body.definition, body.nodes, previous

    def descend(self, member: Member, callees: list[Callee], caller: Body | None) -> None:
        """Has the op run copies of its functions. With no `caller`, it is in a session's graph."""
        is_loop = member.op.type in op_kinds.LOOPS
        for callee in callees:
            inner = Body(callee.function, member.graph, member, caller)
            callee.attr.name = inner.name
            self.instrument(inner, holds_results=callee is callees[0] if is_loop else caller is None)
            if inner.under_xla and MUST_COMPILE in member.node.attr:
                member.node.attr[MUST_COMPILE].b = False

    def _wrap_compiled(self, body: Body) -> tuple[Any, Nodes, list[str]]:
        """XLA can reach no queue. So its copy returns what there is to send, to a plain function that calls it."""
        compiled, wrapper = body.definition, internals.FunctionDef(signature=body.definition.signature)
        wrapper.signature.ClearField("control_output")
        compiled.signature.name = copy_name(body.name)
        returned = {
            tensor: payload
            for member in body.members
            for tensor in (member.outputs if member.live else ())
            if tensor.site.dtype in _COMPILED_DTYPES and (payload := self._payload(tensor.site))
            if payload != Payload.COUNTS
        }
        sites = {tensor.site for tensor in returned}
        logged = LoggedCopies(self._copy_dataset_stage, lambda site: site not in sites and bool(self._payload(site)))
        senders = [log_sender(logged.returning_log(body), self._box)]
        self.senders += senders
        self.definitions += logged.definitions
        for number, (tensor, payload) in enumerate(returned.items()):
            body.add_result(f"tfdbg_value_{number}", *_probe(body.nodes, payload, tensor))
            senders.append(self._sender(functools.partial(_read, payload, tensor.site)))

        nodes, parameters = Nodes(wrapper.node_def), compiled.signature.input_arg
        taken, given = ([tf.as_dtype(one.type) for one in side] for side in (parameters, compiled.signature.output_arg))
        attrs = {"Tin": tuple(taken), "Tout": tuple(given), "f": compiled.signature.name}
        nodes.add("StatefulPartitionedCall", *(parameter.name for parameter in parameters), **attrs)
        call = wrapper.node_def[-1].name = "compiled/call"  # Outside our scope, since its errors are the program's.
        wrapper.node_def[-1].attr[MUST_COMPILE].b = True
        for index, result in enumerate(wrapper.signature.output_arg):
            wrapper.ret[result.name] = f"{call}:output:{index}"
        outbox, previous = self._outbox(nodes), list[str]()
        for index, sender in enumerate(senders, len(wrapper.signature.output_arg)):
            previous = [outbox.send(sender, f"{call}:output:{index}", given[index], previous)]
        return wrapper, nodes, previous


def log_sender(layout: Layout, box: Box) -> Sender:
    return Sender(lambda serialized: layout.decode(numbers_in(serialized)), box)


def _is_filler(member: Member) -> bool:
    """A parameter that is there only to match another branch's signature, or a loop body's."""
    owner = member.graph.owner
    if member.node is not None or owner is None or owner.type in op_kinds.CALLS:
        return False
    if owner.type in op_kinds.LOOPS:
        return "redundant_placeholder" in member.op.name
    return not member.source.outputs[0].consumers()


def _probe(nodes: Nodes, payload: Payload, tensor: Tensor) -> tuple[str, Any]:
    """What to send, and its dtype."""
    reference, site = tensor
    nodes.device = site.device
    if payload == Payload.COUNTS:
        real, dtype, _ = probes.as_real(nodes, reference, site.dtype, None)
        return probes.summary(nodes, real, dtype), tf.float64
    if payload == Payload.SHAPE:
        return nodes.add("Shape", reference, T=site.dtype, out_type=tf.int64), tf.int64
    return reference, site.dtype


def _read(payload: Payload, site: Site, serialized: bytes) -> Iterator[Trace]:
    if payload == Payload.COUNTS:
        yield Trace(site, probes.health_from_summary(site, numbers_in(serialized).tolist()))
    elif payload == Payload.SHAPE:
        shape = tuple(numbers_in(serialized, "<i8").tolist())
        yield Trace(site, Health(dtype=site.dtype.name, rank=len(shape), shape=shape, size=math.prod(shape)))
    else:
        proto = internals.TensorProto.FromString(serialized)
        if site.dtype == tf.string and (strings := stored_elements(proto)) is not None and proto.tensor_content:
            proto.ClearField("tensor_content")  # TensorFlow's reader cannot decode packed strings.
            proto.string_val.extend(strings)
            serialized = proto.SerializeToString()
        yield Trace(site, health_of(Mode.FULL_TENSOR, proto), tensor=serialized)
