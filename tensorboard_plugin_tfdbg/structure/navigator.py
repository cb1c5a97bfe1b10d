"""Answers questions about one event and its neighbours, whether it ran eagerly or in a graph."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..dialects.kinds import OpKind
from ..dialects.ops import Graph, Op
from ..dialects.wiring import Wiring
from ..formats.health import BAD, Health
from ..store.index.columns import Array
from ..store.index.stacks import NO_STACK, Stack
from ..store.model.call_traces import CallTraces
from ..store.model.calls import NO_EXECUTION
from ..store.model.recording import Recording
from ..store.model.refs import ExecutionRef, OpRef, Ref, TraceRef
from .dataflow import Dataflow, Producer, ProducerKind, Reach, received
from .inferred_arguments import rematched
from .iterations import Iterations


class Value(NamedTuple):
    ref: Ref
    slot: int = 0


class Navigator:
    def __init__(self, recording: Recording, earlier: Navigator | None = None) -> None:
        """What `earlier` has worked out about the graphs is kept, if they have not changed."""
        self.recording = recording
        self.basis = len(recording.context_times), len(recording.traces.sites)
        self.wiring: Wiring
        self.dataflow: Dataflow
        if earlier is not None and earlier.basis == self.basis:
            self.wiring, self.dataflow = earlier.wiring, earlier.dataflow
        else:
            stacks = recording.stacks  # The wiring outlives this snapshot, and must not keep its columns alive.
            self.wiring = recording.dialect.wiring(lambda op: stacks[op.stack], recording.annotations.links)
            self.dataflow = Dataflow(recording, self.wiring)
        self.iterations = Iterations(recording, self.wiring)
        self.traces_of = functools.lru_cache(maxsize=8)(functools.partial(CallTraces.of_call, recording))
        self.top_graph = functools.lru_cache(maxsize=8)(self._top_graph)
        self._argument_ids = functools.lru_cache(maxsize=8)(self._find_argument_ids)

    def exists(self, ref: Ref) -> bool:
        return self.recording.holds(ref)

    def op(self, ref: Ref) -> Op | None:
        if isinstance(ref, TraceRef):
            return self.recording.site_ops[int(self.recording.traces.site[ref.index])]
        return self.recording.graphs.ops[ref.number] if isinstance(ref, OpRef) else None

    def op_type(self, ref: Ref) -> str | None:
        """For a call, the function's name."""
        if isinstance(ref, ExecutionRef):
            ran = self.recording.executions.type_of(ref.index)
            return ran.function or ran.op_type
        op = self.op(ref)
        return op.type if op else None

    def kind(self, ref: Ref) -> OpKind:
        return self.recording.dialect.op_kind(self.op_type(ref) or "")

    def op_name(self, ref: Ref) -> str | None:
        if isinstance(ref, TraceRef):
            return self.recording.traces.site_of(ref.index).op_name
        if isinstance(ref, ExecutionRef):
            return self.module_in(self.stack(ref))
        op = self.op(ref)
        return op.name if op else None

    def module_in(self, stack: Stack) -> str | None:
        functions = (frame.function for frame in reversed(stack.frames) if frame)
        return next(filter(None, map(self.recording.dialect.naming.module_in, functions)), None)

    def stack(self, ref: Ref) -> Stack:
        if isinstance(ref, ExecutionRef):
            return self.recording.execution_stack(ref.index)
        op = self.op(ref)
        return self.recording.stacks[op.stack] if op else NO_STACK

    def is_backward(self, ref: Ref) -> bool:
        if isinstance(ref, ExecutionRef):
            return self.recording.is_backward(ref.index)
        op = self.op(ref)
        return op is not None and self.wiring.is_backward(op)

    def time(self, ref: Ref) -> float:
        if isinstance(ref, OpRef):
            return self.time(ref.near)
        return float(
            (self.recording.traces if isinstance(ref, TraceRef) else self.recording.executions).time[ref.index]
        )

    def call(self, ref: Ref) -> int | None:
        """The call that an event is, or is part of."""
        if isinstance(ref, OpRef):
            return self.call(ref.near)
        if isinstance(ref, ExecutionRef):
            return (
                self.recording.calls.of_execution(ref.index) if self.recording.executions.is_call[ref.index] else None
            )
        if self.recording.site_in_dataset[self.recording.traces.site[ref.index]]:
            return None
        return int(self.recording.calls.of_traces(ref.index))

    def step(self, ref: Ref) -> int | None:
        call = self.call(ref)
        if call is None and not isinstance(ref, ExecutionRef):
            return None
        near = ref.near if isinstance(ref, OpRef) else ref
        if isinstance(near, TraceRef) and (recorded := self.recording.trace_step(near.index)) is not None:
            return recorded
        step = self.recording.steps[ref.index] if isinstance(ref, ExecutionRef) else self.recording.calls.step[call]
        return int(step) if step >= 0 else None

    def iteration(self, ref: Ref) -> int | None:
        """Of the innermost loop, where the recorder stated it."""
        return self.recording.trace_iteration(ref.index) if isinstance(ref, TraceRef) else None

    def health(self, value: Value | None) -> Health | None:
        if value is None or isinstance(value.ref, OpRef):
            return None
        if isinstance(value.ref, TraceRef):
            return self.recording.trace_health(value.ref.index)
        return self.recording.output_health(value.ref.index, value.slot)

    def _top_graph(self, call: int) -> Graph | None:
        execution = int(self.recording.calls.execution[call])
        if execution != NO_EXECUTION:
            return self.recording.called_graph(execution)
        functions = [
            graph.nesting()[1] for graph in self.traces_of(call).graphs if graph.outer and not graph.nesting()[0].ops
        ]
        # A caller's graph is finished after those of its callees.
        return max(functions, key=lambda graph: graph.ops[-1].number if graph.ops else -1, default=None)

    def argument_id(self, call: int, parameter: Op) -> int | None:
        """The eager tensor that a top-level call received for this parameter."""
        return self._argument_ids(call).get(parameter)

    def _find_argument_ids(self, call: int) -> dict[Op, int]:
        execution, top = int(self.recording.calls.execution[call]), self.top_graph(call)
        if execution == NO_EXECUTION or top is None:
            return {}
        ids = self.recording.executions.ids_taken(execution)
        parameters = self.wiring.parameters(top)
        in_order = dict(zip(parameters, ids, strict=True)) if len(ids) == len(parameters) else {}
        bad = {} if top.id in self.wiring.links else self._bad_among(ids)
        return rematched(self.traces_of(call), in_order, bad) if bad else in_order

    def _bad_among(self, ids: list[int]) -> dict[int, int]:
        """Their flags."""
        bad_ids, flags = self._bad_outputs
        places = bad_ids.searchsorted(ids).tolist()
        return {key: int(flags[i]) for key, i in zip(ids, places, strict=True) if i < len(flags) and bad_ids[i] == key}

    @functools.cached_property
    def _bad_outputs(self) -> tuple[Array, Array]:
        executions = self.recording.executions
        places = np.flatnonzero(executions.output_flags & BAD)
        places = places[np.argsort(executions.output_ids[places], kind="stable")]
        return executions.output_ids[places], executions.output_flags[places]

    def eager_value(self, tensor_id: int | None) -> Value | None:
        found = None if tensor_id is None else self.recording.executions.producer(tensor_id)
        return Value(ExecutionRef(found[0]), found[1]) if found else None

    def inputs(self, ref: Ref, limit: int | None = None) -> list[Value | None]:
        """The recorded value behind each input, from the same call and iteration."""
        if isinstance(ref, ExecutionRef):
            executions = self.recording.executions
            return [self.eager_value(tensor_id) for tensor_id in executions.ids_taken(ref.index)[:limit]]
        op = self.op(ref)
        if op is None:
            return []
        return [self.value_behind(ref, self.dataflow.of_tensor(op.graph, name)) for name in op.inputs[:limit]]

    def passed_to(self, ref: Ref) -> Value | None:
        """If it is a parameter, what the caller gave it or, in a loop, what the iteration before left."""
        op = self.op(ref)
        if op is None or isinstance(ref, ExecutionRef) or not self.wiring.is_parameter(op):
            return None
        is_first = isinstance(ref, TraceRef) and self.recording.trace_iteration(ref.index) == 0
        ((_, producers),) = self.dataflow.of_inputs(op, 0)
        carried = tuple(one for one in producers if one.reach == Reach.PREVIOUS and not is_first)
        return self.value_behind(ref, carried + tuple(one for one in producers if one.reach != Reach.PREVIOUS))

    def consumers(self, ref: Ref, limit: int = 100) -> list[Ref]:
        if isinstance(ref, ExecutionRef):
            return [ExecutionRef(index) for index in self._eager_consumers(ref.index)[:limit].tolist()]
        return [self.beside(ref, op) for op in self._graph_consumers(ref)[:limit]]

    def consumer_count(self, ref: Ref) -> int:
        return len(self._eager_consumers(ref.index) if isinstance(ref, ExecutionRef) else self._graph_consumers(ref))

    def _eager_consumers(self, index: int) -> Array:
        executions = self.recording.executions
        users = map(executions.consumers, executions.ids_made(index))
        return np.unique(np.concatenate([np.empty(0, np.int64), *users]))

    def _graph_consumers(self, ref: TraceRef | OpRef) -> list[Op]:
        op, traces = self.op(ref), self.recording.traces
        slot = traces.site_of(ref.index).slot if isinstance(ref, TraceRef) else None
        return list(dict.fromkeys(edge.consumer for edge in op.consumers() if slot in (None, edge.slot))) if op else []

    def writes_before(self, read: Ref) -> Sequence[Ref]:
        """The last write, if any, to the variable that an op reads: in the same graph, or by an eager op."""
        op, executions = self.op(read), self.recording.executions
        if op is not None:
            variable = self.wiring.variable(op, 0)
            writes = [write for write in self.wiring.writes(op.graph) if write.number < op.number]
            return [self.beside(read, write) for write in writes if self.wiring.variable(write, 0) is variable][-1:]
        if not isinstance(read, ExecutionRef):
            return []
        users = [executions.consumers(handle) for handle in executions.ids_taken(read.index)[:1]]
        earlier = [index for found in users for index in found[found < read.index][-8:].tolist()]
        return [ExecutionRef(index) for index in earlier if executions.kind_of(index).variables_written][-1:]

    def last_step_like(self, ref: Ref) -> int:
        """The last step of the function, or the eager loop, that an event belongs to."""
        call, calls, executions = self.call(ref), self.recording.calls, self.recording.executions
        if call is None:
            return int(self.recording.steps[~executions.is_call][-1:].max(initial=-1))
        if calls.execution[call] == NO_EXECUTION:
            return int(calls.step[call:].max())
        return int(self.recording.steps[executions.type == executions.type[calls.execution[call]]].max())

    def value_behind(self, ref: TraceRef | OpRef, producers: tuple[Producer, ...]) -> Value | None:
        if any(producer.kind == ProducerKind.UNTRACED for producer in producers):
            return None
        traces, node = self._place(ref)
        call, found = self.call(ref), []
        for producer in producers:
            if producer.is_traced and (theirs := self._received(traces, producer, node)) is not None:
                found.append(Value(TraceRef(int(traces.trace[theirs])), producer.slot))
            elif producer.kind == ProducerKind.PARAMETER and producer.op and call is not None:
                found += filter(None, [self.eager_value(self.argument_id(call, producer.op))])
        return found[0] if found else None

    def beside(self, ref: Ref, op: Op, slot: int = 0) -> TraceRef | OpRef:
        """Another op, in the call and the iteration of this event."""
        near = ref.near if isinstance(ref, OpRef) else ref
        traces, node = self._place(ref)
        anchor = None if node is None else traces.op(node)
        reach = Reach.SAME if anchor and anchor.graph is op.graph else Reach.LATEST
        theirs = self._received(traces, Producer(ProducerKind.TRACED, op, slot, reach), node)
        return OpRef(op.number, near) if theirs is None else TraceRef(int(traces.trace[theirs]))

    def across(self, ref: Ref, op: Op, call: int) -> TraceRef | OpRef | None:
        """An op of that call, in the iteration that belongs with this event's.

        None unless one of the two is in a loop, and the other in its gradient.
        """
        (traces, node), theirs = self._place(ref), self.traces_of(call)
        if node is None or not (anchor := traces.op(node)) or not self.iterations.run_opposite_ways(anchor, op):
            return None
        near = TraceRef(int(traces.trace[node]))
        # An op that has no values is placed by another of its graph.
        stand_ins = theirs.first_nodes_in(op.graph)[: not op.graph.is_session_graph]
        for other, slot in [(op, 0), *((theirs.op(one), theirs.slot(one)) for one in stand_ins)]:
            if other and (found := self.iterations.opposite(traces, node, theirs, other, slot)) is not None:
                near = TraceRef(int(theirs.trace[found]))
                return near if other is op else OpRef(op.number, near)
        return OpRef(op.number, near)

    def is_in_lost_iteration(self, ref: Ref) -> bool:
        """Whether it stands for an op in an iteration that was left out, of which only the other direction was kept."""
        op, anchor = self.op(ref), self.op(ref.near) if isinstance(ref, OpRef) else None
        is_recorded = op is not None and (op, 0) in self.recording.sites_by_tensor
        return op is not None and anchor is not None and is_recorded and self.iterations.run_opposite_ways(anchor, op)

    def _received(self, traces: CallTraces, producer: Producer, node: int | None) -> int | None:
        anchor = None if node is None else traces.op(node)
        if node is not None and anchor and producer.op and self.iterations.run_opposite_ways(anchor, producer.op):
            return self.iterations.opposite(traces, node, traces, producer.op, producer.slot)
        return received(traces, producer, node)

    def _place(self, ref: Ref) -> tuple[CallTraces, int | None]:
        near = ref.near if isinstance(ref, OpRef) else ref
        call = self.call(near)
        traces = self.dataset_traces if call is None else self.traces_of(call)
        return traces, traces.node_of(near.index) if isinstance(near, TraceRef) else None

    @functools.cached_property
    def dataset_traces(self) -> CallTraces:
        return CallTraces(self.recording, np.flatnonzero(self.recording.site_in_dataset[self.recording.traces.site]))
