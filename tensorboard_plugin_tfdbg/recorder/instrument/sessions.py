"""Probes for TF1 graphs.

A session runs the user's own graph, so the probes must be in it. No op of the user's depends on one:
they run as extra targets, and are left out whenever the graph is exported.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from ...diagnosis import op_kinds
from .. import internals
from ..internals import Function, tf
from ..provenance import notes_on
from . import selection
from .bodies import Body, Member, callees_of, describe_op
from .mailbox import Outbox, Sender, add_collector
from .nodes import SCOPE, Nodes, with_original_names
from .plan import EAGER_CONTEXT, Graph
from .queued import Choice, Payload, QueuedCopies

_FETCH_SETS_KEPT = 256


def count_floats(op_type: str, dtype: Any) -> Payload | None:
    is_link = op_type in ("Switch", "Merge") or op_type in op_kinds.BRANCHES | op_kinds.LOOPS
    return Payload.COUNTS if dtype in selection.FLOATS and not (is_link or selection.only_moves(op_type)) else None


class SessionProbes:
    """Those of one graph. It is kept by the graph, and so lives as long."""

    def __init__(self, graph: Any) -> None:
        self.plan = Graph("", None)
        self._graph = weakref.proxy(graph)
        self._members: dict[str, Member] = {}
        self._ops_seen = 0
        self._probes: dict[tuple[Choice, str], list[Any]] = {}
        self._targets: dict[object, list[Any]] = {}
        self._senders: list[list[Sender]] = []
        internals.filter_exports(graph, _remove_ours)
        definition = tf.compat.v1.GraphDef()
        collector = add_collector(Nodes(definition.node, in_function=False))
        internals.add_nodes(graph, definition.node)
        self.letters = graph.get_tensor_by_name(collector)

    def targets(self, choose: Choice, targets: Sequence[Any], fetches: Sequence[Any], fed: Sequence[Any]) -> list[Any]:
        """The probes of all that this run computes or is fed."""
        key = choose, tuple(targets), tuple(tensor.name for tensor in fetches), frozenset(t.name for t in fed)
        if key not in self._targets:
            if len(self._targets) > _FETCH_SETS_KEPT:
                self._targets.clear()
            self._describe_new_ops(choose)
            needed = _needed(targets, fetches, key[3])
            self._add_probes(choose, [name for name in needed if (choose, name) not in self._probes])
            self._targets[key] = [op for name in needed for op in self._probes[choose, name]]
        return self._targets[key]

    def _describe_new_ops(self, choose: Choice) -> None:
        """A session takes in all new ops at its next run, and their functions cannot be changed after that."""
        sources = self._graph.get_operations()
        notes_on(sources[0].graph).planned_as = self.plan.id
        for source in sources[self._ops_seen :]:
            if not source.name.startswith(f"{SCOPE}/"):
                op = describe_op(source, len(source.outputs))
                op.inputs = [tensor.name for tensor in source.inputs]
                self.plan.ops.append(op)
                references = [tensor.name for tensor in source.outputs]
                member = self._members[op.name] = Member(op, self.plan, source.node_def, source, references)
                self._copy_functions(member, choose)
        self._ops_seen = len(sources)

    def _copy_functions(self, member: Member, choose: Choice) -> None:
        def copy_stage(function: Function) -> str:
            body = Body(function, EAGER_CONTEXT)
            body.graph.in_dataset = True
            queued.instrument(body, stateful=False)
            return body.name

        queued, callees = QueuedCopies(choose, copy_stage), callees_of(member.node, self._graph)
        if "_XlaMustCompile" in member.node.attr and member.node.attr["_XlaMustCompile"].b:
            return  # Its log would need another output, which an op of the user's cannot be given.
        for callee in callees:
            if "Dataset" in member.op.type:
                callee.attr.name = copy_stage(callee.function)
            else:
                body = Body(callee.function, self.plan, member)
                queued.instrument(body)
                callee.attr.name = body.name
        if callees:
            internals.add_functions_to_graph(self._graph, queued.definitions)
            self._senders.append(queued.senders)
            for name, attr in member.node.attr.items():
                if attr.HasField("func") or attr.list.func:
                    internals.set_attribute(member.source, name, attr)

    def _add_probes(self, choose: Choice, tensor_names: Iterable[str]) -> None:
        definition, sent = tf.compat.v1.GraphDef(), {}
        nodes, queued = Nodes(definition.node, in_function=False), QueuedCopies(choose, lambda _: None)
        for name in tensor_names:
            op_name, _, slot = name.rpartition(":")
            # A loop or a branch gains outputs when its gradient is taken.
            tensor = next(iter(self._members[op_name].outputs[int(slot) :]), None)
            if tensor is not None and choose(tensor.site.op.type, tensor.site.dtype) is not None:
                nodes.device = tensor.site.device
                # Unlike its op, this also runs when the tensor is fed, and only in the branch that is taken.
                nodes.anchor = nodes.add("Identity", name, T=tensor.site.dtype)
                sent[name] = queued.send(nodes, Outbox(nodes), tensor._replace(reference=nodes.anchor), [])
            self._probes[choose, name] = []
        internals.add_nodes(self._graph, definition.node)
        self._senders.append(queued.senders)
        for name, node_name in sent.items():
            self._probes[choose, name] = [self._graph.get_operation_by_name(node_name)] if node_name else []


def probes_of(graph: Any) -> SessionProbes:
    if not hasattr(graph, "_tfdbg_probes"):
        graph._tfdbg_probes = SessionProbes(graph)
    probes: SessionProbes = graph._tfdbg_probes
    return probes


def _needed(targets: Sequence[Any], fetches: Sequence[Any], fed: frozenset[str]) -> list[str]:
    """The names of the tensors that a run takes. A variable that is only assigned to may not be initialised yet."""
    tensors, seen, pending = dict.fromkeys(tensor.name for tensor in fetches), set(), list(targets)
    pending += [tensor.op for tensor in fetches if tensor.name not in fed]
    while pending:
        op = pending.pop()
        if op not in seen:
            seen.add(op)
            pending += [*op.control_inputs, *(tensor.op for tensor in op.inputs if tensor.name not in fed)]
            taken = list(op.inputs)[op_kinds.variables_written(op.type) :]
            tensors.update(dict.fromkeys(tensor.name for tensor in taken if op.type != "IsVariableInitialized"))
    return list(tensors)


def _remove_ours(definition: Any) -> None:
    for index in reversed(range(len(definition.node))):
        node = definition.node[index]
        if node.name.startswith(f"{SCOPE}/"):
            del definition.node[index]
            continue
        for attr in node.attr.values():
            for function in [attr.func] if attr.HasField("func") else attr.list.func:
                function.name = with_original_names(function.name)
    functions = definition.library.function
    for index in reversed(range(len(functions))):
        if with_original_names(functions[index].signature.name) != functions[index].signature.name:
            del functions[index]
