"""What the recorder needs of the framework that it records."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, Protocol

from ...dialects.dialect import Dialect
from ...formats.progress_records import MetricVariables, Reached
from ...formats.side_file import Header
from ...store.index.columns import Array
from .call_sites import Loop
from .dump import Dump
from .events import Event, Listener


class Work(NamedTuple):
    """What an event does towards training."""

    differentiates: bool = False
    updates: bool = False  # It writes a variable other than a metric's.


class EventSource(Protocol):
    def attach(self, listener: Listener, *, everywhere: bool = False) -> None: ...

    def detach(self, listener: Listener) -> None: ...

    def collect_from_pipelines(self) -> None:
        """Passes on the events of input pipelines, which run ahead of the program."""


class Models(Protocol):
    """The program's models, optimizers and metrics. Variables go by the ids of their handles."""

    def model_of(self, handle_ids: Collection[int]) -> Any: ...

    def optimizers(self) -> list[Any]: ...

    def counter_id(self, optimizer: Any) -> int | None: ...

    def iteration_before(self, optimizer: Any, steps: int) -> int | None: ...


class RateSource(NamedTuple):
    """Where an optimizer gets its learning rate from."""

    rate: float  # Now.
    default: float | None = None
    handle_id: int | None = None
    schedule: Callable[[int], float] | None = None  # Gives the rate so many updates ago.


class Inputs(Protocol):
    """Reads what steps are given."""

    @property
    def dialect(self) -> Dialect: ...

    def size_in_bytes(self, tensor: Any) -> int | None:
        """None unless it holds real numbers."""

    def as_array(self, tensor: Any) -> Array: ...

    def sample_of_weight(self, handle: Any, most: int) -> Array:
        """At most so many of its elements, as float64. They are the same ones each time."""

    def rate_source(self, handle_ids: Collection[int]) -> RateSource | None:
        """Of the one optimizer that uses any of these variables or, if there are none, of the only one. It is slow."""


class Steps(Protocol):
    """Tells each event's own step."""

    cycle: int  # How often the program has come round again, whatever its loop is.
    has_steps: bool  # A cycle is most likely a step.

    def step_of(self, event: Event) -> int: ...


class Positions(Protocol):
    """Tells where in the training each event is. The last two add what is costly to know, for a bad event."""

    latest_model: int | None
    last_step: int | None

    def of(self, event: Event, own_step: int) -> Reached: ...

    def identified(self, reached: Reached, event: Event) -> Reached: ...

    def with_iteration(self, reached: Reached, event: Event) -> Reached: ...


class Framework(Protocol):
    """Each recorder has its own, and asks it from one thread at a time."""

    dialect: Dialect
    events: EventSource
    inputs: Inputs

    def open_dump(self, folder: str, header: Header) -> Dump: ...

    def trackers(self) -> tuple[Steps, Positions]: ...

    def variable_names(self) -> dict[int, str]:
        """Of all that are alive. It may be slow."""

    def known_variable_names(self) -> dict[int, str]:
        """Those that no event carries, and that need no search."""
        return {}

    def metric_variables(self) -> MetricVariables: ...

    def model_name(self, handle_ids: Collection[int]) -> str | None:
        """Of the model that holds these weights, where positions do not name it. It may be slow."""
        return None

    def is_whole_step(self, call: Event) -> bool:
        """Whether it both takes a gradient and updates variables."""
        return False


class InferringFramework(Framework, Protocol):
    """One whose steps have to be worked out from its events."""

    models: Models
    step_functions: Collection[str]  # In a training loop, each call of one is a step, whatever it does.
    read_op: str  # The type of the op that reads a whole variable.

    def running_loop(self) -> Loop | None: ...

    def work_of(self, event: Event) -> Work: ...
