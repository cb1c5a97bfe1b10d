"""The thorough way: a copy of a function that sends every value of every chosen tensor to the mailbox."""

from __future__ import annotations

import enum
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

from ...diagnosis import op_kinds
from ...formats.health import Health, health_of
from ...formats.messages import Mode
from .. import internals
from ..internals import Function, tf
from . import probes, selection
from .bodies import Body, Callee, Member, Tensor
from .layout import Layout
from .logged import LoggedCopies, add_output
from .mailbox import Outbox, Sender, numbers_in
from .nodes import Nodes, node_name
from .plan import Site, Trace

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
    def __init__(self, choose: Choice, copy_dataset_stage: Callable[[Function], str | None]) -> None:
        self.senders: list[Sender] = []
        self._choose, self._copy_dataset_stage = choose, copy_dataset_stage
        # XLA can reach no queue, so what it compiles returns a log.
        self.compiled = LoggedCopies(copy_dataset_stage, lambda site: choose(site.op.type, site.dtype) is not None)
        self.definitions = self.compiled.definitions

    def instrument(self, body: Body, *, stateful: bool = True) -> None:
        """A stage of `tf.data` must not be marked stateful, or its iterator could not be checkpointed."""
        outbox, previous = Outbox(body.nodes), list[str]()  # Each letter waits for the last, to keep the ops' order.
        for member in body.members:
            callees = body.callees(member)
            if callees and "Dataset" in member.op.type:
                callees[0].attr.name = self._copy_dataset_stage(callees[0].function) or callees[0].attr.name
            elif callees and member.live:
                previous = self._descend(body, member, callees, outbox, previous)
            elif not callees:
                for tensor in member.outputs:
                    if sent := self.send(body.nodes, outbox, tensor, previous):
                        previous = [sent]
        body.nodes.device = ""
        body.definition.signature.control_output.append("tfdbg_sent")
        body.definition.control_ret["tfdbg_sent"] = node_name(body.nodes.add("NoOp", *(f"^{n}" for n in previous)))
        body.definition.signature.is_stateful |= stateful
        self.definitions.append(body.definition)

    def send(self, nodes: Nodes, outbox: Outbox, tensor: Tensor, after: list[str]) -> str | None:
        reference, site = tensor
        payload = self._choose(site.op.type, site.dtype) if selection.is_meaningful(site.op.type, site.slot) else None
        if payload is None:
            return None
        nodes.device, dtype = site.device, site.dtype
        if payload == Payload.COUNTS:
            real, dtype, _ = probes.as_real(nodes, reference, dtype, None)
            reference, dtype = probes.summary(nodes, real, dtype), tf.float64
        elif payload == Payload.SHAPE:
            reference, dtype = nodes.add("Shape", reference, T=dtype, out_type=tf.int64), tf.int64
        self.senders.append(Sender(functools.partial(_read, payload, site)))
        return outbox.send(self.senders[-1], reference, dtype, after)

    def _descend(
        self, body: Body, member: Member, callees: list[Callee], outbox: Outbox, after: list[str]
    ) -> list[str]:
        for callee in callees:
            inner = Body(callee.function, body.graph, member, body)
            callee.attr.name = inner.name
            if inner.under_xla and member.op.type in op_kinds.CALLS:
                layout = self.compiled.returning_log(inner)
                self.senders.append(log_sender(layout))
                log = add_output(member.node, "Tout", tf.float64, [layout.size])
                return [outbox.send(self.senders[-1], log, tf.float64, after)]
            self.instrument(inner)
        member.node.op = _STATEFUL.get(member.node.op, member.node.op)
        return [*after, member.node.name]


def log_sender(layout: Layout) -> Sender:
    return Sender(lambda serialized: layout.decode(numbers_in(serialized)))


def _read(payload: Payload, site: Site, serialized: bytes) -> Iterator[Trace]:
    if payload == Payload.COUNTS:
        yield Trace(site, probes.health_from_summary(site, numbers_in(serialized).tolist()))
    elif payload == Payload.SHAPE:
        shape = tuple(numbers_in(serialized, "<i8").tolist())
        yield Trace(site, Health(dtype=site.dtype.name, rank=len(shape), shape=shape, size=math.prod(shape)))
    else:
        yield Trace(site, health_of(Mode.FULL_TENSOR, internals.TensorProto.FromString(serialized)), tensor=serialized)
