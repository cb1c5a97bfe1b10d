"""What the hooks tell their listeners."""

from __future__ import annotations

import abc
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...formats.health import Health
from ...formats.progress_records import Reached
from ...store.index.columns import Array
from ...writing.descriptions import Differentiation, Frame, Graph, Op, Output
from .call_sites import CallSite
from .log_layout import Layout, is_bad_log
from .log_layout import Trace as Trace


class Moment(NamedTuple):
    """Where in the program an event is, if its recorder knows."""

    step: int
    cycle: int
    reached: Reached


@dataclass(eq=False, slots=True)
class Event:
    """An eager op or a function call. With no `op_type`: a `Session.run`, or values from `tf.data`."""

    op_type: str | None
    site: CallSite
    begin: float
    end: float
    input_ids: Sequence[int] = ()
    outputs: Sequence[Output] = ()
    tensors: Sequence[Any] = ()  # The outputs themselves, until the listeners have been told.
    input_tensors: Sequence[Any] = ()  # Likewise.
    function: str | None = None
    argument_names: Sequence[str] = ()  # Of a call's first inputs.
    model: int | None = None  # Of a call: equal for those that take the same variables.
    graph: Graph | None = None  # That ran.
    fetches: object = None  # Of a `Session.run`.
    ops: Sequence[Op] = ()  # That a `Session.run` runs. Equal fetches give the same object.
    # A call's traces come as one vector, which is decoded only if they are needed, or else one by one.
    layout: Layout | None = None
    log: Array | None = None
    traces: Sequence[Trace] = ()
    counted: Mapping[str, Health] | None = None  # A call's arguments, by name, if it has NaN or Inf.
    overflowed: bool = False  # Some traces were lost.
    error: str | None = None  # The kind that a call raised, which left it without a log.
    note: str | None = None  # Why its traces are fewer than they should be.
    batch: Any = None  # The tensor, if the op stands for its arrival as data.
    moment: Moment | None = None
    has_successor: bool = False  # The next op has run already, and is about to be told.
    has_few_probes: bool = False
    taped: bool = False
    feeds_tape: bool = False  # It is the forward half of a function, which an eager tape records as one op.
    # Of an eager op that is bad, or a taped read, product or activation: its layer, and the line that made that.
    layer: tuple[str | None, Frame | None] = None, None
    units: Array | None = None  # The summary of an eager activation's units.
    reads_batch: bool = False
    variable_names: dict[int, str] | None = None  # By handle id.
    # These are found only for an eager op that makes or writes NaN or Inf. So is the forward op of a vanished gradient.
    arguments: Sequence[Health | None] = ()
    forward_tensor_id: int = 0
    layer_line: Frame | None = None

    @property
    def logs(self) -> list[tuple[Layout, Array]]:
        own = [(self.layout, self.log)] if self.layout is not None and self.log is not None else []
        return own + [trace.block for trace in self.traces if trace.block]

    @property
    def is_bad(self) -> bool:
        if any(is_bad_log(log) for _, log in self.logs):
            return True
        healths = (*(output.health for output in self.outputs), *self.arguments, *(t.health for t in self.traces))
        return any(map(is_bad, healths))

    @property
    def steps_taken(self) -> int:
        return self.layout.steps_taken(self.log) if self.layout is not None and self.log is not None else 1

    @property
    def record_count(self) -> int:
        """At most."""
        return 1 + len(self.traces) + sum(layout.trace_count for layout, _ in self.logs)

    def all_traces(self) -> Iterator[Trace]:
        for trace in self.traces:
            yield from trace.expanded()
        if self.layout is not None and self.log is not None:
            counted = self.counted or {}
            for trace in self.layout.decode(self.log):
                is_counted = trace.site.graph is self.graph and trace.site.op.name in counted and not trace.is_tap
                yield trace._replace(health=counted[trace.site.op.name]) if is_counted else trace


def is_bad(health: Health | None) -> bool:
    return health is not None and health.finite is False


class Listener(abc.ABC):
    needs_values = True
    follows_threads = False  # Into those that its thread starts.
    is_strict = False  # It must hear of every bad value soon, even one that reaches no batch or result.
    watches_training = False  # It wants to know layers, and summaries of their units.
    wants_every_probe = False  # Of the next call, even if that is healthy.

    @abc.abstractmethod
    def hear(self, event: Event) -> None: ...

    def hear_gradients(self, differentiation: Differentiation, handles: Sequence[Any]) -> None:  # noqa: B027
        """Of an eager step. The handles are those of its weights."""

    @abc.abstractmethod
    def fail(self, error: Exception) -> None:
        """An event could not be described or handled. The program must go on."""

    @abc.abstractmethod
    def abandon(self) -> None:
        """This is a forked process, so it must never write again."""

    def copies(self, shared: bool) -> Any:
        """Instrumented functions of its own, if a log is not enough. `shared`: others need all floats counted."""
        return None


class Watcher(abc.ABC):
    """Sees calls and eager ops as they are: nothing is instrumented or summarised for it."""

    @abc.abstractmethod
    def before_call(self, function: Any, inputs: Sequence[Any]) -> None: ...

    @abc.abstractmethod
    def after_op(self, op_type: str, inputs: Sequence[Any]) -> None: ...

    @property
    def is_stepping(self) -> bool:
        """Whether this thread is inside a step that it guards."""
        return False
