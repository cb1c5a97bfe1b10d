"""Works out which program each `Session.run` belongs to.

TensorFlow opens a new connection for each, and never names its process. What there is to go by is the host, the path of
the URL, the graph, and two counters. Copies of one program have equal counters at equal steps, so one that catches up
with another is held at the end of its `Session.run`, until the other has begun its next.
"""

from __future__ import annotations

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..formats.tf1.protos import RunMetadata
from ..formats.tf1.session_graphs import RunGraph
from ..formats.tf1.session_runs import SessionRun
from ..formats.tf1.tracebacks import Tracebacks, op_names

_MOST_PROGRAMS, _MOST_EXECUTORS = 64, 256
_RUNNING_SECONDS = 5.0
_WORKER = "worker"  # Stands for a path. A real one begins with a slash.
_FIRST_HOLD_SECONDS, _LEAST_HOLD_SECONDS, _MOST_HOLD_SECONDS = 3.0, 1.0, 10.0


class Peer(NamedTuple):
    host: str
    port: str


@dataclass(eq=False)
class _Executor:
    """TensorFlow makes one, and sends its graph, for each session, set of feeds and fetches, and set of watches."""

    signature: tuple[tuple[str, ...], tuple[str, ...]]
    graph: RunGraph
    next_index: int = 0


@dataclass(eq=False)
class Program:
    peer: Peer  # Its latest connection.
    path: str
    began: float = field(default_factory=time.time)
    run_name: str | None = None  # Once it has a folder.
    streams: int = 0  # Open ones.
    left_at: float = field(default_factory=time.monotonic)
    failed: bool = False  # Its last stream broke.
    last_index: int = -1
    latest: SessionRun | None = None
    tracebacks: Tracebacks | None = None
    executors: list[_Executor] = field(default_factory=list)  # The latest used is last.
    first_fetches: tuple[str, ...] | None = None
    steps: Counter[tuple[str, ...]] = field(default_factory=Counter)
    training_steps: int = 0
    pause_seconds: float | None = None  # About the longest that it has lately been away between runs.

    def is_active(self, seconds: float = _RUNNING_SECONDS) -> bool:
        """Whether it is in a `Session.run`, or ended one within so many seconds."""
        return bool(self.streams) or (not self.failed and time.monotonic() - self.left_at < seconds)

    def executor_for(self, metadata: RunMetadata) -> _Executor | None:
        fitting = [executor for executor in reversed(self.executors) if executor.signature == metadata.signature]
        return min(fitting, key=lambda one: abs(one.next_index - metadata.executor_step_index), default=None)


class Programs:
    def __init__(self) -> None:
        self._programs: list[Program] = []  # The latest heard is last.
        self._changed = threading.Condition()

    def all(self) -> list[Program]:
        with self._changed:
            return sorted(self._programs, key=lambda program: program.began)

    def latest_graphs(self) -> tuple[tuple[RunGraph, Tracebacks | None], ...]:
        """Those of the last few programs to begin, in an order that is the same from one step to the next."""
        with self._changed:
            graphs = {one.graph: program.tracebacks for program in self.all()[-4:] for one in program.executors}
        return tuple(sorted(graphs.items(), key=lambda pair: id(pair[0])))

    def begin_run(
        self,
        peer: Peer,
        metadata: RunMetadata,
        graph: RunGraph | None,
        tracebacks: Tracebacks | None,
        program: Program | None,
    ) -> tuple[Program, SessionRun]:
        """`graph` and `tracebacks` are those that came with it. `program` is that of the stream, if it has one yet."""
        with self._changed:
            is_new = graph is not None or metadata.executor_step_index <= 0
            if program is None:
                found = self._starter(peer, metadata, graph, tracebacks) if is_new else self._repeater(peer, metadata)
                program = self._enter(found or Program(peer, metadata.grpc_path), peer)
            program.tracebacks = tracebacks or program.tracebacks
            executor = None if graph else program.executor_for(metadata)
            if executor is None:
                executor = _add_executor(program, metadata, graph or RunGraph())
            program.executors.remove(executor)
            program.executors.append(executor)
            executor.next_index = metadata.executor_step_index + 1
            program.last_index = metadata.session_run_index
            program.first_fetches = program.first_fetches or metadata.fetches
            step = max(program.steps[metadata.fetches], metadata.executor_step_index)
            program.steps[metadata.fetches] = step + 1
            index = metadata.session_run_index if metadata.session_run_index >= 0 else step
            program.latest = SessionRun(executor.graph, step, index, metadata.fetches, program.tracebacks)
            if executor.graph.trains or program.training_steps:
                program.latest.trained_before = program.training_steps
            program.training_steps += executor.graph.trains
            return program, program.latest

    def begin_unannounced(
        self, peer: Peer, graph: RunGraph | None, key: str, program: Program | None
    ) -> tuple[Program, SessionRun]:
        """For a value that comes with no metadata, as those of a distributed session's workers do."""
        with self._changed:
            if program is None:
                idle = (other for other in self._at(peer.host, _WORKER) if not other.streams)
                program = self._enter((None if graph else next(idle, None)) or Program(peer, _WORKER), peer)
            fitting = (one for one in reversed(program.executors) if key in one.graph.watches or not one.graph.is_known)
            executor = None if graph else next(fitting, None)
            feeds, fetches = executor.signature if executor else ((), (str(graph and graph.fingerprint),))
            metadata = RunMetadata(-1, executor.next_index if executor else 0, feeds, (), fetches)
            program, run = self.begin_run(peer, metadata, graph, None, program)
            run.fetches = ()
            return program, run

    def take_back(self, program: Program, metadata: RunMetadata) -> Program | None:
        """Undoes the beginning of its last run. None if that was all there was of it."""
        with self._changed:
            if len(program.executors) > 1:
                program.executors.pop()
                program.steps[metadata.fetches] -= 1
                return program
            if program in self._programs:
                self._programs.remove(program)
            return None

    def resume(self, program: Program, peer: Peer) -> None:
        """For a stream that carries the rest of a run."""
        with self._changed:
            self._enter(program, peer)

    def leave(self, program: Program, *, failed: bool) -> None:
        """At the end of a stream. It returns once no other program could be taken for this one."""
        with self._changed:
            deadline = time.monotonic() + _MOST_HOLD_SECONDS
            while not failed and (seconds := min(self._held_until(program), deadline) - time.monotonic()) > 0:
                self._changed.wait(seconds)
            program.streams -= 1
            program.left_at, program.failed = time.monotonic(), failed

    def _enter(self, program: Program, peer: Peer) -> Program:
        if program in self._programs:
            self._programs.remove(program)
            away = 0 if program.streams else time.monotonic() - program.left_at
            program.pause_seconds = max(away, 0.98 * (program.pause_seconds or 0))
        elif len(self._programs) >= _MOST_PROGRAMS:
            self._programs.remove(min(self._programs, key=lambda other: (other.streams, other.left_at)))
        self._programs.append(program)
        program.peer, program.streams = peer, program.streams + 1
        self._changed.notify_all()
        return program

    def _at(self, host: str, path: str) -> list[Program]:
        """The latest to leave comes first: of two that fit equally well, the other has most likely finished."""
        found = [program for program in self._programs if program.peer.host == host and program.path == path]
        return sorted(found, key=lambda program: -program.left_at)

    def _repeater(self, peer: Peer, metadata: RunMetadata) -> Program | None:
        ranked = []
        for program in self._at(peer.host, metadata.grpc_path):
            if executor := program.executor_for(metadata):
                gap = metadata.session_run_index - program.last_index
                miss = abs(metadata.executor_step_index - executor.next_index)
                if not miss or gap > 0 or program.streams:
                    rank = miss, gap <= 0, program.streams > 0, program.failed, abs(gap), program.peer != peer
                    ranked.append((rank, program))
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _starter(
        self, peer: Peer, metadata: RunMetadata, graph: RunGraph | None, tracebacks: Tracebacks | None
    ) -> Program | None:
        ranked = []
        for program in self._at(peer.host, metadata.grpc_path):
            gap = metadata.session_run_index - program.last_index
            # A distributed session counts the runs of each set of fetches apart.
            follows = gap > 0 or (metadata.session_run_index == 0 and metadata.fetches not in program.steps)
            if follows and not _begins_anew(program, metadata, graph, tracebacks):
                shared = max(len(_shared(executor.graph, graph)) for executor in program.executors)
                if shared or (gap == 1 and not program.streams):
                    # One that has ended may have more of the graph than its own, which may only have initialised.
                    doubts = _is_unexpected(program, metadata), not shared, not program.is_active()
                    ranked.append(((program.streams > 0, program.failed, gap, *doubts, -shared), program))
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _held_until(self, program: Program) -> float:
        if program.last_index < 0:  # It has no counters to be told by.
            return 0
        own = program.executors[-1]
        times = [0.0]
        for other in self._at(program.peer.host, program.path):
            if other.streams or other.failed or (theirs := other.executors[-1]).signature != own.signature:
                continue
            if other.last_index == program.last_index or theirs.next_index == own.next_index:
                known = [seconds for seconds in (other.pause_seconds, program.pause_seconds) if seconds is not None]
                patience = max(4 * max(known), _LEAST_HOLD_SECONDS) if known else _FIRST_HOLD_SECONDS
                times.append(other.left_at + min(patience, _MOST_HOLD_SECONDS))
        return max(times)


def _add_executor(program: Program, metadata: RunMetadata, graph: RunGraph) -> _Executor:
    """A graph is sent again whenever the watches change, as they do with each op that the program adds."""
    known = (one.graph for one in program.executors if graph.is_known and one.graph.fingerprint == graph.fingerprint)
    program.executors.append(_Executor(metadata.signature, next(known, graph)))
    del program.executors[:-_MOST_EXECUTORS]
    return program.executors[-1]


def _shared(one: RunGraph, other: RunGraph | None) -> set[str]:
    common = one.nodes.keys() & other.nodes.keys() if other else ()
    return {name for name in common if other and one.nodes[name].type == other.nodes[name].type != "Const"}


def _is_unexpected(program: Program, metadata: RunMetadata) -> bool:
    """Whether it has sent a graph for these fetches already, or did not have their ops when it last told them."""
    known = program.tracebacks
    lacks_ops = known is not None and not known.names >= op_names(metadata.fetches)
    return lacks_ops or program.executor_for(metadata) is not None


def _begins_anew(
    program: Program, metadata: RunMetadata, graph: RunGraph | None, tracebacks: Tracebacks | None
) -> bool:
    """One process may run several programs, as a notebook does."""
    if tracebacks and program.tracebacks and not program.tracebacks.names <= tracebacks.names:
        return True
    earlier = program.executor_for(metadata)
    if earlier is None or graph is None:
        return False
    initialises_again = metadata.fetches == program.first_fetches and not metadata.output_names
    is_another_graph = 2 * len(earlier.graph.nodes.keys() & graph.nodes.keys()) < len(graph.nodes)
    return is_another_graph or (initialises_again and len(program.steps) > 1)
