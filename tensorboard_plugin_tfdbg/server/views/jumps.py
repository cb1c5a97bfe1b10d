"""Where one can go from an event other than along an edge: into and out of bodies, and to gradients and back."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from ...diagnosis import op_kinds
from ...diagnosis.gradients import differentiated_types, forward_of
from ...diagnosis.navigator import Navigator, Value
from ...formats.health import BAD
from ...store.calls import NO_EXECUTION
from ...store.graphs import Graph, Op
from ...store.refs import ExecutionRef, OpRef, Ref, TraceRef
from .replies import Jump, Jumps

_MAX_BODIES = 8
_GRADIENTS_TRIED = 24
_OPS_PER_STEP = 10_000


def jumps(navigator: Navigator, ref: Ref) -> Jumps:
    op, (iteration, repeats) = navigator.op(ref), _repeats(navigator, ref)
    forward, gradient = forward_of(navigator, ref), _gradient_of(navigator, ref)
    return Jumps(
        within=_graph_title(navigator, op.graph) if op else None,
        outer=_outer(navigator, ref),
        inner=list(_inner(navigator, ref))[:_MAX_BODIES],
        forward=Jump(label=navigator.op_type(forward) or "", ref=str(forward)) if forward else None,
        gradient=Jump(label=navigator.op_type(gradient) or "", ref=str(gradient)) if gradient else None,
        iteration=iteration,
        iterations=len(repeats),
        previous_iteration=str(TraceRef(repeats[iteration - 1])) if iteration else None,
        next_iteration=str(TraceRef(repeats[iteration + 1])) if iteration + 1 < len(repeats) else None,
    )


def _graph_title(navigator: Navigator, graph: Graph) -> str:
    owner = navigator.wiring.owner(graph)
    if owner and owner.type in op_kinds.LOOPS:
        return f"{'body' if graph is navigator.wiring.bodies(owner)[-1] else 'condition'} of {owner.name}"
    return graph.name or "the session's graph"


def _repeats(navigator: Navigator, ref: Ref) -> tuple[int, list[int]]:
    """The traces of the same tensor in the same call, and which of them this is."""
    call = navigator.call(ref)
    if call is None or not isinstance(ref, TraceRef):
        return 0, []
    window = navigator.window(call)
    node = window.node_of(ref.index)
    nodes = window.repeats(node)
    return node - nodes.start, window.trace[nodes.start : nodes.stop].tolist()


def _outer(navigator: Navigator, ref: Ref) -> Jump | None:
    op, call = navigator.op(ref), navigator.call(ref)
    if op is None or call is None:
        return None
    graph, outer = op.graph, op.graph.outer
    if owner := navigator.wiring.owner(graph):
        return Jump(label=_graph_title(navigator, owner.graph), ref=str(navigator.beside(ref, owner)))
    if outer and outer.ops and graph is not navigator.top_graph(call):
        # TensorFlow's dump has no op for a nested call, so the first user of its result stands in.
        names = (name for name in list(outer.consumers) if navigator.wiring.callee(outer, name) is graph)
        users = [edge.consumer for name in names for edge in outer.consumers[name]]
        if users:
            return Jump(label=_graph_title(navigator, outer), ref=str(navigator.beside(ref, users[0])))
    execution = int(navigator.recording.calls.execution[call])
    return None if execution == NO_EXECUTION else Jump(label="its call", ref=str(ExecutionRef(execution)))


def _inner(navigator: Navigator, ref: Ref) -> Iterator[Jump]:
    op, call, wiring = navigator.op(ref), navigator.call(ref), navigator.wiring
    if call is None:
        return
    graphs = [navigator.top_graph(call)]
    if op is not None:
        callees = [wiring.callee(op.graph, name.op_name) for name in op.inputs if name.op_name not in op.graph.by_name]
        graphs = [*wiring.bodies(op)[::-1], wiring.dataset_loop_body(op), *callees]
    for graph in dict.fromkeys(filter(None, graphs)):
        if entry := _entry(navigator, ref, call, graph):
            yield Jump(label=_graph_title(navigator, graph), ref=str(entry))


def _entry(navigator: Navigator, ref: Ref, call: int, graph: Graph) -> Ref | None:
    """The graph's first bad trace in this call, or else its first. A branch that was not taken has only ops."""
    recording, window = navigator.recording, navigator.window(call)
    sites = [site for site, op in enumerate(recording.site_ops) if op and op.graph is graph]
    nodes = np.flatnonzero(np.isin(window.site, sites))
    if not len(nodes):
        return navigator.beside(ref, graph.ops[0]) if graph.ops else None
    bad = nodes[window.flags[nodes] & BAD != 0]
    nodes = bad if len(bad) else nodes
    return TraceRef(int(window.trace[nodes[window.position[nodes].argmin()]]))


def _gradient_of(navigator: Navigator, ref: Ref) -> Ref | None:
    """Of the ops that differentiate this one, the first that is bad, or else the last that has values."""
    if navigator.is_backward(ref):
        return None
    op = navigator.op(ref)
    candidates = _graph_candidates(navigator, ref, op) if op else _eager_candidates(navigator, ref)
    found = []
    for candidate in candidates:
        forward = forward_of(navigator, candidate)
        if forward is not None and (navigator.op(forward) is op if op else forward == ref):
            found.append(candidate)
    healths = {candidate: navigator.health(Value(candidate)) for candidate in found}
    found.sort(key=lambda candidate: getattr(navigator.op(candidate), "number", 0))
    bad = (candidate for candidate in found if getattr(healths[candidate], "finite", None) is False)
    return next(bad, None) or next((one for one in found[::-1] if healths[one]), found[-1] if found else None)


def _graph_candidates(navigator: Navigator, ref: Ref, op: Op) -> list[Ref]:
    wiring, graph, stacks = navigator.wiring, op.graph, navigator.recording.stacks
    graphs = [graph, *(other for other in wiring.family(graph.nesting()[0]) if wiring.forward_graph(other) is graph)]
    stated = [
        other.by_name.get(name)
        for other in graphs
        for name, forward in getattr(wiring.links.get(other.id), "forward", {}).items()
        if tuple(forward) == (graph.id, op.name)
    ]
    fits = functools.cache(lambda stack: op.type in differentiated_types(navigator, stacks[stack]))
    scope, own_scope = f"{op.name}_grad", op.name.rpartition("/")[0]
    touched = {op.name, *(name.op_name for name in op.inputs)}

    def unlikeness(other: Op) -> tuple[bool, bool]:
        """What uses the op's tensors comes first, then what bears its name."""
        scopes = other.name.removeprefix("gradient_tape/").rpartition("/")[0]
        is_named = scope in other.name or scopes in (op.name, own_scope)
        return touched.isdisjoint(name.op_name for name in other.inputs) and scope not in other.name, not is_named

    if not any(stated):
        later = (other for each in graphs for other in each.ops if other.number > op.number)
        stated = [
            *sorted((other for other in later if wiring.is_backward(other) and fits(other.stack)), key=unlikeness)
        ]
    return [_in_its_own_call(navigator, ref, other) for other in filter(None, stated[:_GRADIENTS_TRIED])]


def _in_its_own_call(navigator: Navigator, ref: Ref, op: Op) -> Ref:
    """Under an eager tape, a function's gradient is a later call."""
    beside, call = navigator.beside(ref, op), navigator.call(ref)
    if isinstance(beside, OpRef) and call is not None and call + 1 < len(navigator.recording.calls):
        window = navigator.window(call + 1)
        if (nodes := window.nodes(op, 0)) and op.graph not in navigator.window(call).graphs:
            return TraceRef(int(window.trace[nodes[0]]))
    return beside


def _eager_candidates(navigator: Navigator, ref: Ref) -> list[Ref]:
    recording, executions = navigator.recording, navigator.recording.executions
    if not isinstance(ref, ExecutionRef):
        return []
    later = slice(ref.index + 1, ref.index + _OPS_PER_STEP)
    stacks = [
        number
        for number in np.unique(executions.stack[later]).tolist()
        if recording.stacks[number].gradient_depth is not None
        if executions.type_of(ref.index).op_type in differentiated_types(navigator, recording.stacks[number])
    ]
    in_step = recording.steps[later] == recording.steps[ref.index]
    indices = (later.start + np.flatnonzero(np.isin(executions.stack[later], stacks) & in_step)).tolist()
    own = {*executions.input_ids[executions.inputs(ref.index)], *executions.output_ids[executions.outputs(ref.index)]}
    users = [index for index in indices if own.intersection(executions.input_ids[executions.inputs(index)])]
    # The ops of one gradient function run one after another.
    nearest = sorted(indices, key=lambda index: min((abs(index - user) for user in users[:4]), default=0))
    return [ExecutionRef(index) for index in sorted(nearest[:_GRADIENTS_TRIED])]
