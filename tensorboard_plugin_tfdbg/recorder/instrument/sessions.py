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
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...diagnosis import op_kinds
from ...store.columns import Array
from .. import internals
from ..internals import Function, tf
from ..provenance import notes_on
from . import mailbox, ordering, selection
from .bodies import MUST_COMPILE, Body, Member, Tensor, callees_of, describe_op, must_compile
from .layout import Layout
from .log_builder import LogBuilder
from .mailbox import Box, Outbox, Sender, add_collector
from .nodes import SCOPE, Nodes, copy_name, with_original_names
from .plan import EAGER_CONTEXT, Graph, Op, Site, Trace
from .queued import Choice, QueuedCopies, place_of, traces_in
from .selection import Detail
from .value_checks import causes_of, value_checks

_FETCH_SETS_KEPT = 256
_SWITCHES = op_kinds.names("Switch RefSwitch _SwitchN Enter RefEnter")
_JOINS = op_kinds.names("Merge RefMerge Exit RefExit")
_lanes_lock = threading.Lock()


def measure_floats(op_type: str, dtype: Any) -> Detail | None:
    is_link = op_type in ("Switch", "Merge") or op_type in op_kinds.BRANCHES | op_kinds.LOOPS
    return Detail.EXTREMES if dtype in selection.FLOATS and not (is_link or selection.only_moves(op_type)) else None


def count_results_too(op_type: str, dtype: Any) -> Detail | None:
    """Also those of calls, branches and loops, whose insides stay unseen in a session that has run before."""
    return measure_floats("" if op_type in op_kinds.BRANCHES | op_kinds.LOOPS else op_type, dtype) and Detail.BAD_COUNTS


class Log(NamedTuple):
    """One more fetch, with the numbers of many tensors."""

    sites: frozenset[Site]
    layout: Layout
    tensor: Any
    place: Site


class RunProbes(NamedTuple):
    """What is added to one set of fetches."""

    logs: list[Log]
    senders: list[Any]  # Targets, for the tensors that may not be computed, or may be lost to an error.
    ops: list[Op]  # The program's own that it runs.


class SessionProbes:
    """Those of one graph. It is kept by the graph, and so lives as long."""

    def __init__(self, graph: Any) -> None:
        self.plan = Graph("", None)
        self._graph = weakref.proxy(graph)
        self._members: dict[str, Member] = {}
        self._v1_loops: dict[Op, Op] = {}
        self._first_in_loop: dict[str, Op] = {}
        self._ops_seen = 0
        self._conditional: set[Member] = set()  # In a TF1 branch or loop.
        self._logs: defaultdict[Choice, list[Log]] = defaultdict(list)
        self._letter_ops: dict[tuple[Choice, int, Site], Any] = {}
        self._by_fetches: dict[object, RunProbes] = {}
        self._has_copies = False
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

    def for_run(
        self, choose: Choice, lane: int, targets: Sequence[Any], fetches: Sequence[Any], fed: Sequence[Any]
    ) -> RunProbes:
        """The probes of all that this run computes or is fed."""
        fed_names = frozenset(tensor.name for tensor in fed)
        key = choose, lane, tuple(targets), tuple(tensor.name for tensor in fetches), fed_names
        if key not in self._by_fetches:
            if len(self._by_fetches) > _FETCH_SETS_KEPT:
                self._by_fetches.clear()
            self._describe_new_ops(choose)
            self._by_fetches[key] = self._add_probes(choose, lane, *_needed(targets, fetches, fed_names))
        return self._by_fetches[key]

    def drop_unheard(self, session: Any, period: object, run: Callable[..., Any]) -> None:
        """The copies of functions go on sending in runs that nobody listens to. Each of those ends a `period`."""
        if self._heard_at.setdefault(session, period) is not period:
            self._heard_at[session] = period
            mailbox.collect([self._from_functions, self._from_pipelines], lambda: self._empty_queue(run))

    def collect(
        self, lane: int, added: RunProbes, logs: Sequence[Array], run: Callable[..., Any]
    ) -> tuple[list[Trace], list[Trace], bool]:
        """The traces of this run, those of `tf.data`, and whether any were lost. A run that failed has no `logs`."""
        empty_queue = functools.partial(self._empty_queue, run) if added.senders or self._has_copies else list
        own, lost = mailbox.collect([self._boxes[lane], self._from_functions], empty_queue)
        piped, _ = mailbox.collect([self._from_pipelines], list)
        for log, numbers in zip(added.logs, logs, strict=False):
            own += traces_in(log.layout, numbers, log.place)
        if len(own) > 1 and any(
            trace.health and trace.health.finite is False for trace in own
        ):  # The ops of two blocks may take turns.
            own = [trace for item in own for trace in item.expanded()]
        return list(ordering.in_order(self.plan, own, v1_loops=self._v1_loops)), piped, lost

    def _empty_queue(self, run: Callable[..., Any]) -> Any:
        try:
            return run([], [self._letters], False)[0]
        except tf.errors.CancelledError:  # Another thread has closed the session.
            return []

    def _describe_new_ops(self, choose: Choice) -> None:
        """A session takes in all new ops at its next run, and their functions cannot be changed after that."""
        sources, described = self._graph.get_operations(), []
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
                if self._may_not_run(member):
                    self._conditional.add(member)
                self._copy_functions(member, choose)
                described.append(member)
        for member in described:  # A loop's op may take a later one's result.
            member.inputs = [(self._members[one.op.name], one.value_index) for one in member.source.inputs]
        self._ops_seen = len(sources)

    def _may_not_run(self, member: Member) -> bool:
        """Or may run many times. To fetch what follows from such an op would be an error."""
        source = member.source
        if source.type in _SWITCHES or internals.in_v1_control_flow(source):
            return True
        before = [*source.control_inputs, *(tensor.op for tensor in source.inputs)]
        if source.type in _JOINS and any(map(internals.in_v1_control_flow, before)):
            return False
        return any(self._members.get(op.name) in self._conditional for op in before)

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
        self._has_copies = True
        if must_compile(member.node):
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

    def _add_probes(
        self, choose: Choice, lane: int, tensor_names: Iterable[str], op_names: Container[str]
    ) -> RunProbes:
        queued = QueuedCopies(choose, lambda _: None, self._boxes[lane])
        running = [member for name, member in self._members.items() if name in op_names]
        wanted = self._wanted(choose, queued, tensor_names, running)
        fragile = self._conditional | causes_of(value_checks(running))
        logs, remaining = (
            [],
            {site for site, one in wanted.items() if one.detail != Detail.VALUES and one.member not in fragile},
        )
        by_letter = [site for site in wanted if site not in remaining]
        for log in self._logs[choose]:  # A program may build new ops for each run, and must not get all probes anew.
            if log.sites <= remaining:
                logs.append(log)
                remaining -= log.sites

        definition = tf.compat.v1.GraphDef()
        nodes, builder = Nodes(definition.node, in_function=False), None
        if remaining:
            builder = LogBuilder(nodes, [], can_be_fed=True)
            for site in filter(remaining.__contains__, wanted):
                _probe(builder, wanted[site])
            members = list(dict.fromkeys(wanted[site].member for site in wanted if site in remaining))
            layout, name = builder.finish(members)
        unsent = [site for site in by_letter if (choose, lane, site) not in self._letter_ops]
        sent = [_add_letter(nodes, queued, wanted[site]) for site in unsent]
        internals.add_nodes(self._graph, definition.node)
        if builder is not None:
            logs.append(Log(frozenset(remaining), layout, self._graph.get_tensor_by_name(name), place_of(members[0])))
            self._logs[choose].append(logs[-1])
        self._senders.append(queued.senders)
        for site, op_name in zip(unsent, sent, strict=True):
            self._letter_ops[choose, lane, site] = self._graph.get_operation_by_name(op_name)
        senders = [self._letter_ops[choose, lane, site] for site in by_letter]
        return RunProbes(logs, senders, [member.op for member in running])

    def _wanted(
        self, choose: Choice, queued: QueuedCopies, tensor_names: Iterable[str], running: list[Member]
    ) -> dict[Site, _Wanted]:
        """In the order of the ops."""
        taken, is_running = set(tensor_names), set(running)
        members = [self._members[name] for name in dict.fromkeys(name.rpartition(":")[0] for name in taken)]
        details, wanted = queued.details(members), {}
        for member in self._members.values():
            if member in is_running and member.updated and choose in (measure_floats, count_results_too):
                wanted[member.updated[0]] = _Wanted(member, None, Detail.EXTREMES)
                continue
            for tensor in member.outputs if f"{member.op.name}:0" in taken or len(member.references) > 1 else ():
                if tensor.reference in taken and (detail := details.get(tensor.site)):
                    is_fed = member not in is_running and detail == Detail.EXTREMES
                    detail = selection.detail_for(tensor.site, Detail.BAD_COUNTS) if is_fed else detail
                    wanted[tensor.site] = _Wanted(member, tensor, detail)
        return wanted


class _Wanted(NamedTuple):
    member: Member
    tensor: Tensor | None  # None for the variables of a fused update.
    detail: Detail


def _probe(builder: LogBuilder, wanted: _Wanted) -> None:
    if wanted.tensor is None:
        builder.probe_op(wanted.member, with_counts=False)
    else:
        builder.probe(wanted.member, wanted.tensor, wanted.detail)


def _add_letter(nodes: Nodes, queued: QueuedCopies, wanted: _Wanted) -> str:
    member, tensor, detail = wanted
    nodes.device, nodes.anchor = member.source.device, member.op.name
    if (
        tensor is not None
    ):  # Unlike its op, this also runs when the tensor is fed, and only in the branch that is taken.
        nodes.anchor = nodes.add("Identity", tensor.reference, T=tensor.site.dtype)
        tensor = tensor._replace(reference=nodes.anchor)
        if detail == Detail.VALUES:
            return queued.send_values(Outbox(nodes), tensor, [])
    builder = LogBuilder(nodes, [], can_be_fed=True)
    _probe(builder, wanted._replace(tensor=tensor))
    return queued.send_log(Outbox(nodes), builder, [member], [])


def probes_of(graph: Any) -> SessionProbes:
    if not hasattr(graph, "_tfdbg_probes"):
        graph._tfdbg_probes = SessionProbes(graph)
    probes: SessionProbes = graph._tfdbg_probes
    return probes


def _needed(targets: Sequence[Any], fetches: Sequence[Any], fed: frozenset[str]) -> tuple[list[str], set[str]]:
    """The names of the tensors that a run takes, and of the ops that it runs.

    A variable that is only assigned to is not taken, since it may not be initialised yet.
    """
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
    return list(tensors), {op.name for op in seen}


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
