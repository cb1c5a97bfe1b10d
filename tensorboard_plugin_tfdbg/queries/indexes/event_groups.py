"""What events have in common from step to step.

A group is a tensor of a graph on one device, or an eager op or a call at one stack on one device. A run has few,
so filters, lanes and tables are worked out for groups, and only then spread over the events.
"""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from typing import Literal, NamedTuple

import numpy as np

from ...diagnosis.explain.names import place_of
from ...diagnosis.results import Phase
from ...dialects.ops import Graph, Op
from ...store.index.columns import Array
from ...store.index.stacks import Stack
from ...store.model.refs import ExecutionRef, OpRef, Ref, TraceRef
from ...structure.identity import Identities, Identity, eager_identity
from ...structure.navigator import Navigator
from .event_order import EventOrder

Kind = Literal["trace", "eager", "call"]


class EventGroup(NamedTuple):
    kind: Kind
    op_type: str  # For a call, the function's name. Empty while the op's record has not arrived.
    device: str
    stack: int | None
    op: Op | None = None
    op_name: str = ""
    slot: int = 0


class EventGroups:
    """The first groups are the recording's sites, under their own numbers."""

    def __init__(self, navigator: Navigator, order: EventOrder) -> None:
        self._navigator, self._order = navigator, order
        self._recording = recording = navigator.recording
        executions = recording.executions
        self.all: list[EventGroup] = []
        for site, op in zip(recording.traces.sites, recording.site_ops, strict=True):
            op_type, stack = (op.type, op.stack) if op else ("", None)
            self.all.append(EventGroup("trace", op_type, site.device, stack, op, site.op_name, site.slot))
        _, places = np.unique(executions.type.astype(np.int64) << 32 | executions.stack, return_inverse=True)
        keys = places.astype(np.int64) << 32 | executions.device.astype(np.uint32)
        _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        self.of_executions: Array = (numbers + len(self.all)).astype(np.int32)
        for index in firsts.tolist():
            ran, stack = executions.type_of(index), int(executions.stack[index])
            device = recording.graphs.devices.get(int(executions.device[index]), "")
            kind: Kind = "eager" if ran.function is None else "call"
            self.all.append(EventGroup(kind, ran.function or ran.op_type, device, stack))
        self._eager_by_identity = functools.cache(self._find_eager_by_identity)
        self._updates = functools.cache(self._find_updates)

    def __len__(self) -> int:
        return len(self.all)

    def of(self, ref: ExecutionRef | TraceRef) -> int:
        return int((self._recording.traces.site if isinstance(ref, TraceRef) else self.of_executions)[ref.index])

    def of_op(self, ref: OpRef) -> int | None:
        """An op that left no trace here may have left one in another step or iteration."""
        return next(iter(self._recording.sites_by_tensor.get((self._recording.graphs.ops[ref.number], 0), ())), None)

    def of_tensor(self, graph_id: str, name: str, slot: int, code_location: bytes) -> int:
        """As the side file names one: an op of a graph, or else a type of eager op. -1 if it left no event."""
        if graph_id:
            op = self._recording.graphs.op(graph_id, name)
            return next(iter(self._recording.sites_by_tensor.get((op, slot), ()) if op else ()), -1)
        return next(iter(self.eager_at(name, self._recording.stacks.resolve(code_location))), -1)

    def nearest(self, ref: Ref) -> int:
        """Its own group or, for an op with no record, that of the event that places it in time."""
        if not isinstance(ref, OpRef):
            return self.of(ref)
        return self.of(ref.near) if (own := self.of_op(ref)) is None else own

    def between(self, begin: int, end: int) -> Array:
        sites = self._recording.traces.site
        return self._order.merged(begin, end, sites.__getitem__, self.of_executions.__getitem__, np.int32)

    def stack(self, group: EventGroup) -> Stack | None:
        return None if group.stack is None else self._recording.stacks[group.stack]

    def place(self, group: EventGroup) -> str | None:
        stack = self.stack(group)
        return place_of(stack) if stack else None

    def tensor_name(self, group: EventGroup) -> str:
        """Eager ops have no names, so their line stands in."""
        if group.kind == "trace":
            return f"{group.op_name}:{group.slot}"
        place = self.place(group)
        return group.op_type + "()" * (group.kind == "call") + (f" at {place}" if place else "")

    def first_trace(self, site: int) -> int:
        return int(self._first_traces[site])

    @functools.cached_property
    def tensors(self) -> Array:
        """For each group, the first of its tensor on its device. A retrace makes new groups of the same tensors.

        Eager groups stay apart. The stack of a bad one also tells its layer, which its identity cannot.
        """
        identities, firsts = Identities(self._recording), dict[object, int]()
        placed = {(one.op.graph, one.device) for one in self.all if one.op}
        functions = {(graph, device): (identities.function_of(graph), device) for graph, device in placed}
        times_traced = Counter(functions.values())

        def key(one: EventGroup) -> object:
            """Most functions are traced once, and the ops of a large one would take a while to identify."""
            if one.op and times_traced[functions[one.op.graph, one.device]] > 1:
                return identities.of_op(one.op, one.slot), one.device
            return one

        return np.array([firsts.setdefault(key(one), number) for number, one in enumerate(self.all)], np.int32)

    def alike(self, number: int) -> list[int]:
        """All that have its identity and its device."""
        group = self.all[number]
        if group.kind != "eager" or (stack := self.stack(group)) is None:
            same: list[int] = np.flatnonzero(self.tensors == self.tensors[number]).tolist()
            return same
        return [other for other in self.eager_at(group.op_type, stack) if self.all[other].device == group.device]

    def eager_at(self, op_type: str, stack: Stack) -> list[int]:
        """Those of one eager op, on any device. It has a longer stack, and so another group, once it is bad."""
        return self._eager_by_identity(op_type).get(eager_identity(op_type, stack), [])

    @functools.cached_property
    def device_titles(self) -> dict[str, str]:
        """For each device, in order, what tells it from the others, such as "CPU:1" or "worker 1"."""
        devices = sorted({group.device for group in self.all} - {""}, key=lambda device: (len(device), device))
        return dict(zip(devices, _device_titles(devices), strict=True))

    @functools.cached_property
    def phases(self) -> list[Phase | None]:
        return list(map(self._phase, self.all))

    def _phase(self, group: EventGroup) -> Phase | None:
        stack = self.stack(group)
        if group.kind == "trace":
            if group.op is None or stack is None:
                return "forward"
            if group.op.graph.in_dataset:
                return "input"
            if self._navigator.wiring.is_backward(group.op):
                return "backward"
            return "update" if stack.in_optimizer or group.op in self._updates(group.op.graph) else "forward"
        # Where no gradient is taken eagerly, eager ops are set-up and book-keeping.
        if stack is None or not self._recording.has_eager_steps:
            return None
        if stack.gradient_depth is not None:
            return "backward"
        writes = self._recording.dialect.op_kind(group.op_type).variables_written
        return "update" if stack.in_optimizer or writes else "forward"

    def _find_updates(self, graph: Graph) -> set[Op]:
        """A hand-written optimizer: what is made of gradients once the last of them is taken."""
        is_backward = self._navigator.wiring.is_backward
        last = max((op.number for op in graph.ops if is_backward(op)), default=None)
        updates: set[Op] = set()
        for op in (op for op in graph.ops if last is not None and op.number > last):
            producers = filter(None, map(op.producer, range(len(op.inputs))))
            if any(producer in updates or is_backward(producer) for producer in producers):
                updates.add(op)
        return updates

    @functools.cached_property
    def _first_traces(self) -> Array:
        sites = self._recording.traces.site
        firsts = np.full(len(self._recording.traces.sites), -1)
        for begin, end in self._order.chunks(0, len(sites)):
            numbers, places = np.unique(sites[begin:end], return_index=True)
            firsts[numbers] = np.where(firsts[numbers] < 0, begin + places, firsts[numbers])
            if firsts.min() >= 0:
                break
        return firsts

    def _find_eager_by_identity(self, op_type: str) -> dict[Identity, list[int]]:
        found = defaultdict(list)
        for number in range(len(self._recording.traces.sites), len(self.all)):
            group = self.all[number]
            if (group.kind, group.op_type) == ("eager", op_type) and (stack := self.stack(group)):
                found[eager_identity(op_type, stack)].append(number)
        return found


def _device_titles(devices: list[str]) -> list[str]:
    parts = [re.fullmatch(r"/job:([^/]+)/replica:\d+/task:(\d+)/device:(.+)", device) for device in devices]
    pairs = [(f"{part[1]} {part[2]}", part[3]) if part else ("", device) for part, device in zip(parts, devices)]  # noqa: B905
    tasks, units = ({pair[side] for pair in pairs} for side in (0, 1))
    if len(tasks) == 1:
        return [unit for _, unit in pairs]
    return [task if len(units) == 1 else f"{task} {unit}".strip() for task, unit in pairs]
