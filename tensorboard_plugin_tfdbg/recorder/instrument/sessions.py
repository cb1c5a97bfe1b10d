"""Probes for TF1 graphs.

A session runs the user's own graph, so the probes must be in it. No op of the user's depends on one:
they run as extra targets, and are left out whenever the graph is exported.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ...diagnosis import op_kinds
from .. import internals
from ..internals import Function, tf
from ..provenance import notes_on
from . import mailbox, ordering, selection
from .bodies import Body, Member, callees_of, describe_op
from .mailbox import Box, Outbox, Sender, add_collector
from .nodes import SCOPE, Nodes, copy_name, with_original_names
from .plan import EAGER_CONTEXT, Graph, Op, Trace
from .queued import MUST_COMPILE, Choice, Payload, QueuedCopies

_FETCH_SETS_KEPT = 256
_lanes_lock = threading.Lock()


def count_floats(op_type: str, dtype: Any) -> Payload | None:
    is_link = op_type in ("Switch", "Merge") or op_type in op_kinds.BRANCHES | op_kinds.LOOPS
    return Payload.COUNTS if dtype in selection.FLOATS and not (is_link or selection.only_moves(op_type)) else None


def count_results_too(op_type: str, dtype: Any) -> Payload | None:
    """Also those of calls, branches and loops, whose insides stay unseen in a session that has run before."""
    return count_floats("" if op_type in op_kinds.BRANCHES | op_kinds.LOOPS else op_type, dtype)


class SessionProbes:
    """Those of one graph. It is kept by the graph, and so lives as long."""

    def __init__(self, graph: Any) -> None:
        self.plan = Graph("", None)
        self._graph = weakref.proxy(graph)
        self._members: dict[str, Member] = {}
        self._v1_loops: dict[Op, Op] = {}
        self._first_in_loop: dict[str, Op] = {}
        self._ops_seen = 0
        self._probes: dict[tuple[Choice, int, str], list[Any]] = {}
        self._targets: dict[object, list[Any]] = {}
        self._senders: list[list[Sender]] = []
        self._busy_lanes: set[int] = set()
        self._boxes: defaultdict[int, Box] = defaultdict(Box)  # By lane.
        self._from_functions, self._from_pipelines = Box(), Box()
        self._heard_at: weakref.WeakKeyDictionary[Any, object] = weakref.WeakKeyDictionary()  # By session.
        compiled = self._compiled = set[str]()
        internals.filter_exports(graph, functools.partial(_remove_ours, compiled))
        definition = tf.compat.v1.GraphDef()
        collector = add_collector(Nodes(definition.node, in_function=False))
        internals.add_nodes(graph, definition.node)
        self._letters = graph.get_tensor_by_name(collector)

    @contextlib.contextmanager
    def lane(self) -> Iterator[int]:
        """Runs that overlap have different probes, so that each thread hears only its own."""
        with _lanes_lock:
            lane = next(number for number in itertools.count() if number not in self._busy_lanes)
            self._busy_lanes.add(lane)
        try:
            yield lane
        finally:
            self._busy_lanes.discard(lane)

    def targets(
        self, choose: Choice, lane: int, targets: Sequence[Any], fetches: Sequence[Any], fed: Sequence[Any]
    ) -> list[Any]:
        """The probes of all that this run computes or is fed."""
        fed_names = frozenset(tensor.name for tensor in fed)
        key = choose, lane, tuple(targets), tuple(tensor.name for tensor in fetches), fed_names
        if key not in self._targets:
            if len(self._targets) > _FETCH_SETS_KEPT:
                self._targets.clear()
            self._describe_new_ops(choose)
            needed = _needed(targets, fetches, fed_names)
            self._add_probes(choose, lane, [name for name in needed if (choose, lane, name) not in self._probes])
            self._targets[key] = [op for name in needed for op in self._probes[choose, lane, name]]
        return self._targets[key]

    def drop_unheard(self, session: Any, period: object, run: Callable[..., Any]) -> None:
        """The copies of functions go on sending in runs that nobody listens to. Each of those ends a `period`."""
        if self._heard_at.setdefault(session, period) is not period:
            self._heard_at[session] = period
            mailbox.collect([self._from_functions, self._from_pipelines], lambda: self._empty_queue(run))

    def collect(self, lane: int, run: Callable[..., Any]) -> tuple[list[Trace], list[Trace], bool]:
        """The traces of this run, those of `tf.data`, and whether any were lost."""
        own, lost = mailbox.collect([self._boxes[lane], self._from_functions], lambda: self._empty_queue(run))
        piped, _ = mailbox.collect([self._from_pipelines], list)
        return list(ordering.in_order(self.plan, own, v1_loops=self._v1_loops)), piped, lost

    def _empty_queue(self, run: Callable[..., Any]) -> Any:
        try:
            return run([], [self._letters], False)[0]
        except tf.errors.CancelledError:  # Another thread has closed the session.
            return []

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
                if loop := internals.outermost_v1_loop(source):
                    self._v1_loops[op] = self._first_in_loop.setdefault(loop, op)
                self._copy_functions(member, choose)
        self._ops_seen = len(sources)

    def _copy_functions(self, member: Member, choose: Choice) -> None:
        def copy_stage(function: Function) -> str:
            body = Body(function, EAGER_CONTEXT)
            body.graph.in_dataset = True
            piped.instrument(body)
            return body.name

        callees = callees_of(member.node, self._graph)
        if not callees and member.op.type != "OneShotIterator":
            return
        piped, queued = (QueuedCopies(choose, copy_stage, box) for box in (self._from_pipelines, self._from_functions))
        if MUST_COMPILE in member.node.attr and member.node.attr[MUST_COMPILE].b:
            self._compiled.add(member.op.name)
        if member.op.type == "OneShotIterator":  # Its whole pipeline is built by a function of TF1's kind.
            attr = member.node.attr["dataset_factory"].func
            factory = internals.legacy_definition(self._graph, attr.name)
            attr.name = factory.signature.name = copy_name(attr.name)
            for node in factory.node_def:
                for callee in callees_of(node, self._graph) if "Dataset" in node.op else ():
                    callee.attr.name = copy_stage(callee.function)
            piped.definitions.append(factory)
        elif "Dataset" in member.op.type:
            callees[0].attr.name = copy_stage(callees[0].function)
        else:
            queued.descend(member, callees, None)
        internals.add_functions_to_graph(self._graph, [*piped.definitions, *queued.definitions])
        self._senders += piped.senders, queued.senders
        for name, attr in member.node.attr.items():
            if attr.HasField("func") or attr.list.func or name == MUST_COMPILE:
                internals.set_attribute(member.source, name, attr)

    def _add_probes(self, choose: Choice, lane: int, tensor_names: Iterable[str]) -> None:
        definition, sent = tf.compat.v1.GraphDef(), {}
        nodes = Nodes(definition.node, in_function=False)
        queued = QueuedCopies(choose, lambda _: None, self._boxes[lane])
        for name in tensor_names:
            op_name, _, slot = name.rpartition(":")
            # A loop or a branch gains outputs when its gradient is taken.
            tensor = next(iter(self._members[op_name].outputs[int(slot) :]), None)
            if tensor is not None and choose(tensor.site.op.type, tensor.site.dtype) is not None:
                nodes.device = tensor.site.device
                # Unlike its op, this also runs when the tensor is fed, and only in the branch that is taken.
                nodes.anchor = nodes.add("Identity", name, T=tensor.site.dtype)
                sent[name] = queued.send(nodes, Outbox(nodes), tensor._replace(reference=nodes.anchor), [])
            self._probes[choose, lane, name] = []
        internals.add_nodes(self._graph, definition.node)
        self._senders.append(queued.senders)
        for name, node_name in sent.items():
            self._probes[choose, lane, name] = [self._graph.get_operation_by_name(node_name)] if node_name else []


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
            taken = list(op.inputs)[op_kinds.variables_written(op.type) or _takes_reference(op.type) :]
            if op.type in op_kinds.BRANCHES | op_kinds.LOOPS:  # It may be the very test of whether it is.
                taken = [tensor for tensor in taken if tensor.dtype == tensor.dtype.base_dtype]
            tensors.update(dict.fromkeys(tensor.name for tensor in taken))
    return list(tensors)


def _takes_reference(op_type: str) -> bool:
    parameters = getattr(internals.op_definition(op_type), "input_arg", ())
    return bool(parameters and parameters[0].is_ref)


def _remove_ours(compiled: set[str], definition: Any) -> None:
    for index in reversed(range(len(definition.node))):
        node = definition.node[index]
        if node.name.startswith(f"{SCOPE}/"):
            del definition.node[index]
            continue
        if node.name in compiled:
            node.attr[MUST_COMPILE].b = True
        for attr in node.attr.values():
            for function in [attr.func] if attr.HasField("func") else attr.list.func:
                function.name = with_original_names(function.name)
    functions = definition.library.function
    for index in reversed(range(len(functions))):
        if with_original_names(functions[index].signature.name) != functions[index].signature.name:
            del functions[index]
