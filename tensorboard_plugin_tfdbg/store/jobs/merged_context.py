"""What the events of all workers refer to. Each worker numbers its own from the start, so ids are made distinct."""

from __future__ import annotations

import dataclasses
import functools
import sys
from collections.abc import Hashable, Sequence
from typing import TypeVar, cast

from ...dialects.code_owners import Owner
from ...dialects.ops import Op
from ..discovery.cluster_tasks import Task, device_on
from ..index.columns import Array
from ..index.graphs import Graphs
from ..index.sources import Frame, SourceFile, Sources
from ..index.stacks import NO_STACK, Stack, Stacks
from ..model.recording import Recording

WORKER_SHIFT = 40  # Tensor ids and file offsets hold their worker above this bit, and still fit a JavaScript number.
OWN_BITS = (1 << WORKER_SHIFT) - 1

Ids = TypeVar("Ids", bound=int | Array)


def tagged(worker: int, ids: Ids) -> Ids:
    return cast(Ids, ids & OWN_BITS | worker << WORKER_SHIFT)


def named(worker: int, own_id: str) -> str:
    """For the ids of graphs and frames."""
    return own_id and sys.intern(f"{worker}.{own_id}")


def interleaved(worker: int, workers: int, numbers: Ids) -> Ids:
    """For those of stacks, devices and trainings, which must stay small."""
    return cast(Ids, numbers * workers + worker)


class JobSources(Sources):
    """A file is listed once, unless the workers' copies of it differ."""

    def __init__(self, parts: Sequence[Sources]) -> None:
        super().__init__(parts[0].interpreter.dialect)
        self._parts = parts
        self._listed: dict[SourceFile, SourceFile] = {}
        self._by_content: dict[Hashable, SourceFile] = {}

    def catch_up(self) -> None:
        for part in self._parts:
            for source in (source for source in part.files if source not in self._listed):
                is_library = source.owner == Owner.FRAMEWORK  # Those are many, and nobody edits them.
                key = source.path, source.size - len(source.host) if is_library else hash(tuple(part.lines(source)))
                if key not in self._by_content:
                    self._by_content[key] = dataclasses.replace(source, index=len(self.files))
                    self.files.append(self._by_content[key])
                self._listed[source] = self._by_content[key]

    def frame(self, frame_id: str) -> Frame | None:
        worker, _, own_id = frame_id.partition(".")
        is_known = worker.isdecimal() and len(worker) < 10 and int(worker) < len(self._parts)
        frame = self._parts[int(worker)].frame(own_id) if is_known else None
        return frame._replace(source=self._listed.get(frame.source)) if frame and frame.source else frame


class JobStacks(Stacks):
    def __init__(self, parts: Sequence[Stacks], sources: Sources) -> None:
        super().__init__(sources)
        self._parts = parts
        self._namers = [functools.cache(functools.partial(named, worker)) for worker in range(len(parts))]

    def __len__(self) -> int:
        return len(self._parts) * max(map(len, self._parts))

    def __getitem__(self, number: int) -> Stack:
        resolved, (own_number, worker) = self._resolved, divmod(number, len(self._parts))
        if number not in resolved:
            own = self._parts[worker][own_number] if own_number < len(self._parts[worker]) else NO_STACK
            resolved[number] = self._stack(own.host, tuple(map(self._namers[worker], own.frame_ids)))
        return resolved[number]


class JobGraphs(Graphs):
    def __init__(self, parts: Sequence[Graphs], tasks: Sequence[Task]) -> None:
        super().__init__(parts[0].dialect)
        self._parts, self._tasks = parts, tasks
        self.ops_by_worker: list[list[Op]] = [[] for _ in parts]
        self.own_numbers: list[int] = []  # Of each op, among those of its worker.

    def catch_up(self) -> None:
        for worker, part in enumerate(self._parts):
            self._copy_graphs(worker, part)
            for op in part.ops[len(self.ops_by_worker[worker]) :]:
                graph = self.by_id[named(worker, op.graph.id)]
                stack = interleaved(worker, len(self._parts), op.stack)
                unchanged = op.type, op.kind, op.name, op.inputs, op.output_count, op.output_tensor_ids
                copy = Op(len(self.ops), graph, *unchanged, stack, op.time)
                self.own_numbers.append(op.number)
                self.ops_by_worker[worker].append(copy)
                self._insert(copy)
            # An op with no result has device 0, and still belongs in its worker's lane.
            for number, name in {0: "", **part.devices}.items():
                self.devices[interleaved(worker, len(self._parts), number)] = device_on(self._tasks[worker], name)

    def _copy_graphs(self, worker: int, part: Graphs) -> None:
        for own in part.by_id.values():
            graph = self._graph(named(worker, own.id))
            graph.name, graph.kind, graph.recorded = own.name, own.kind, own.recorded
            if own.outer is not None and graph.outer is None:
                graph.outer = self._graph(named(worker, own.outer.id))
                graph.outer.inner.append(graph)


class JobContext:
    """Shared between a job's snapshots, and only ever grows, as the workers' own do."""

    def __init__(self, recordings: Sequence[Recording], tasks: Sequence[Task]) -> None:
        self.sources = JobSources([one.sources for one in recordings])
        self.stacks = JobStacks([one.stacks for one in recordings], self.sources)
        self.graphs = JobGraphs([one.graphs for one in recordings], tasks)
        self._batches = -1

    def catch_up(self, batches: int) -> None:
        """`batches`: how many of those the workers' readers have read."""
        if batches != self._batches:
            self._batches = batches
            self.sources.catch_up()
            self.stacks.forget_resolved()
            self.graphs.catch_up()
