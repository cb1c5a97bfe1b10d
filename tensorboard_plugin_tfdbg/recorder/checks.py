"""`tfdbg.check_numerics`."""

from __future__ import annotations

import contextlib
import linecache
from collections.abc import Iterator, Sequence

from ..diagnosis import op_kinds
from ..diagnosis.evidence import kinds_in
from ..formats.health import NAN, Health, flags_of
from ..store.stacks import Owner, owner_of_path
from . import hooks
from .call_sites import Frame
from .events import Event, Listener, Trace, is_bad
from .instrument.plan import Graph, Op
from .internals import tf
from .messages import warn_once


def check_numerics(
    stack_height_limit: int | None = 30, path_length_limit: int | None = 50, *, ignore_deliberate: bool = False
) -> contextlib.AbstractContextManager[None]:
    """Raises `tf.errors.InvalidArgumentError` when an op of this thread outputs NaN or Inf.

    With `ignore_deliberate`, an Inf that no op computed (a mask, a bound) passes until it becomes NaN.
    """
    for name, limit in (("stack_height_limit", stack_height_limit), ("path_length_limit", path_length_limit)):
        if limit is not None and (not isinstance(limit, int) or limit < 1):
            raise ValueError(f"{name} must be a positive integer or None, but is {limit!r}.")
    return _checking(_Checker(stack_height_limit, path_length_limit, ignore_deliberate))


@contextlib.contextmanager
def _checking(checker: _Checker) -> Iterator[None]:
    hooks.attach(checker)
    try:
        yield
    finally:
        hooks.detach(checker)


class _Checker(Listener):
    def __init__(self, stack_height: int | None, path_length: int | None, ignore_deliberate: bool) -> None:
        self._stack_height, self._path_length, self._ignore_deliberate = stack_height, path_length, ignore_deliberate

    def hear(self, event: Event) -> None:
        if event.is_bad and (message := self._graph_fault(event) or self._eager_fault(event)):
            raise tf.errors.InvalidArgumentError(None, None, message)

    def fail(self, error: Exception) -> None:
        warn_once("check", f"An op could not be checked for NaN and Inf ({error!r}). The program goes on.")

    def abandon(self) -> None:
        """It writes nothing."""

    def _eager_fault(self, event: Event) -> str | None:
        op_type = event.op_type or ""
        may_pass_on = event.function is not None or any(map(is_bad, event.arguments))
        for slot, output in enumerate(event.outputs):
            if output.health and is_bad(output.health) and not self._is_ignored(op_type, output.health, may_pass_on):
                lines = _description(f'eagerly-executing op "{op_type}"', slot, output.health)
                return "\n".join(lines + self._stack("Stack of the call", event.site.frames))
        return None

    def _graph_fault(self, event: Event) -> str | None:
        bad = [trace for trace in event.all_traces() if is_bad(trace.health)]
        ancestry = _Ancestry(bad)
        # A session's traces come in any order, so an op that only received the value is the last choice.
        for trace in sorted(bad, key=ancestry.has_bad_input) if event.fetches is not None else bad:
            site, op = trace.site, trace.site.op
            assert trace.health is not None
            if not self._is_ignored(op.type, trace.health, self._ignore_deliberate and ancestry.has_bad_input(trace)):
                lines = _description(f'graph op "{op.type}"', site.slot, trace.health)
                lines += [f'  Op name: "{op.name}"', f'  Graph name: "{site.graph.name or "(a session)"}"']
                return "\n".join(lines + self._stack("Stack trace of op's creation", op.frames))
        return None

    def _is_ignored(self, op_type: str, health: Health, has_bad_input: bool) -> bool:
        computes = not (op_type == "Const" or op_type in op_kinds.READS or op_kinds.only_copies(op_type))
        is_passed_on = has_bad_input or not computes or op_kinds.is_entry(op_type)
        return self._ignore_deliberate and not flags_of(health) & NAN and is_passed_on

    def _stack(self, title: str, frames: Sequence[Frame]) -> list[str]:
        shown = frames[-self._stack_height :] if self._stack_height else frames
        lines = ["", f'  {title} ("->" marks your own code):']
        if len(shown) < len(frames):
            lines.append(f"    + ... ({len(frames) - len(shown)} outer frames omitted)")
        for file, line, function in shown:
            is_long = self._path_length is not None and len(file) > self._path_length
            lines.append(f"    + {'...' + file[-(self._path_length or 0) :] if is_long else file} (L{line}) {function}")
            marker = "  " if owner_of_path(file) == Owner.FRAMEWORK else "->"
            lines.append(f" {marker} |   {linecache.getline(file, line).strip()}")
        return lines


class _Ancestry:
    def __init__(self, bad: Sequence[Trace]) -> None:
        self._bad = {trace.site.op for trace in bad}
        self._graphs = {graph: {op.name: op for op in graph.ops} for graph in {trace.site.graph for trace in bad}}

    def has_bad_input(self, trace: Trace) -> bool:
        """Looking through the ops that only hand values on, which have no traces."""
        graph, pending, seen = trace.site.graph, [trace.site.op], set[Op]()
        while pending:
            for parent in (self._graphs[graph].get(name.rpartition(":")[0]) for name in pending.pop().inputs):
                if parent in self._bad or (parent and self._runs_bad_graph(graph, parent)):
                    return True
                if parent and parent not in seen and op_kinds.only_copies(parent.type):
                    seen.add(parent)
                    pending.append(parent)
        return False

    def _runs_bad_graph(self, graph: Graph, op: Op) -> bool:
        return any(member in self._graphs for inner in graph.inner.get(op, ()) for member in inner.family())


def _description(subject: str, slot: int, health: Health) -> list[str]:
    lines = [f"Detected {kinds_in(flags_of(health))} in output {slot} of {subject}."]
    lines += [f"  dtype: {health.dtype}", f"  shape: {health.shape}"]
    counts = {"-Inf": health.neg_inf, "+Inf": health.pos_inf, "NaN": health.nan}
    return lines + [f"  # of {kind} elements: {count}" for kind, count in counts.items() if count]
