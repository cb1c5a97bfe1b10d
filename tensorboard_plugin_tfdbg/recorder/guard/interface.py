"""What the guard needs from a framework: a `State`, and an `Adapter` whose defaults suit a plain Python step."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ...diagnosis.results import Finding
from ...diagnosis.roots.remedies import ProgramChange
from ...formats.guard_records import Element
from ...formats.health import NAN, NEG_INF, POS_INF
from ...formats.progress_records import MetricVariables, Position
from ...store.index.columns import Array
from ...structure.navigator import Navigator
from ...writing.descriptions import Frame
from ..core.call_sites import CallSite
from ..core.events import Event, Listener
from ..core.framework import Inputs
from .batch_changes import Change
from .guard_run import OpenDump
from .saved_failure import SavedFailure, named_arrays, with_changed_arrays

Batch = dict[str, Any]  # A step's inputs, by name. Each is a nest of tensors, arrays and Python values.
Values = dict[int, Any]  # Of variables, by the ids that they have in events.
Place = Literal["result", "variable"]
KINDS = (NAN, NEG_INF, POS_INF)


class BadValue(NamedTuple):
    place: Place
    key: int  # The result's position, or the variable's id.
    kind: int  # One of `KINDS`.


BadValues = set[BadValue]


def bad_values_in(place: Place, flags: Mapping[int, int]) -> BadValues:
    return {BadValue(place, key, kind) for key, own in flags.items() for kind in KINDS if own & kind}


@dataclass
class CheckResult:
    bad: BadValues
    possible_masks: BadValues = field(default_factory=set)  # Of those, Inf in results with several elements.

    def differs_from(self, other: Any) -> bool:
        """Whether the variables did at the two checks, by more than rounding."""
        return False

    def root_mean_squares(self, keys: Sequence[int]) -> Array:
        """Of those variables. NaN where the check did not tell."""
        return np.full(len(keys), np.nan)


class TrainedVariables(NamedTuple):
    weights: dict[int, tuple[str, str]]  # Names and dtypes, in the model's order.
    loss_scale: int | None = None
    frames: tuple[Frame, ...] = ()  # Of the call of the step.
    model: str | None = None


@dataclass(eq=False)
class Step:
    """One call of a step function. If that loops over an iterator, it stands for `count` steps."""

    number: int
    batch: Batch
    run: Callable[[Batch], Any]
    replay: Callable[[Batch], Any] | None = None  # If it is not `run` itself.
    position: Position | None = None
    split: Callable[[Step], list[Step]] | None = None  # Into single steps, each with its batch by name.
    is_series: bool = False  # It takes one step for each element.
    count: int = 1
    elements: Sequence[Any] = ()  # For each iterator, the sequence of what it took.
    ran_out: bool = False  # It ended as its data did.
    changes: Values = field(default_factory=dict)  # Made from outside, just before it.
    changed_at: dict[int, CallSite | None] = field(default_factory=dict)
    checked: CheckResult | None = None  # After it.

    def whole_batch(self, index: int | None = None) -> Batch:
        """With what it took from iterators: all of that, or each one's element at `index`."""
        batch = dict(self.batch)
        for number, elements in enumerate(self.elements):
            taken = [elements[i] for i in range(len(elements)) if index in (None, i)]
            batch["iterator" + (f"_{number}" if number else "")] = taken[0] if len(taken) == 1 else taken
        return batch

    def batches(self) -> Iterator[tuple[int, Batch]]:
        """With the number of each of the steps that it stands for."""
        if self.count == 1:
            yield self.number, self.whole_batch()
        else:
            yield from ((self.number + index, self.whole_batch(index)) for index in range(self.count))

    def parts(self) -> list[Step]:
        if self.split is None or not (parts := self.split(self)):
            return [self]
        parts[0].changes, parts[0].changed_at, parts[-1].checked = self.changes, self.changed_at, self.checked
        return parts


class Origin(NamedTuple):
    """The op of the failing step at which a replay found the fault."""

    navigator: Navigator
    state: State
    finding: Finding
    events: Sequence[Event]  # Of the step, as it was recorded.
    batch: Batch
    row_counts: set[int]  # Of the arrays that the step took.
    rerun: Callable[[Batch, Listener], None]  # From the state before it, with that batch or a variation.


class State(abc.ABC):
    """The variables that one guard's steps use. They may be found only as the steps run."""

    def __init__(self, room: int) -> None:
        self.room = room  # In bytes, for all that the guard keeps.
        self.size_in_bytes = 0  # Of a snapshot.
        self.first_values: Values = {}  # Of variables that were found since it was last emptied.
        self.initially_bad: dict[int, int] = {}  # Flags of those that held NaN or Inf when they were found.
        self.weights: set[int] = set()  # Those in which NaN is never meant, even if it was there at first.

    @property
    def fits(self) -> bool:
        return self.size_in_bytes <= self.room

    @property
    def trains(self) -> bool:
        """Unlike steps that only update metrics or averages."""
        return True

    @property
    def trainable(self) -> set[int]:
        """Those that an optimizer moves."""
        return self.weights

    @abc.abstractmethod
    def read(self, keys: Iterable[int] | None = None) -> Values:
        """Later steps must not change what it returns."""

    @abc.abstractmethod
    def assign(self, values: Values) -> None: ...

    def stored(self, values: Values) -> Values:
        """In the form in which they are best kept for long."""
        return values

    def changes_from_outside(self) -> Values:
        """What was assigned since the last step, as by a learning rate schedule or a reset of the metrics."""
        return {}

    def snapshot(self) -> Values:
        return self.stored(self.read())

    def completed(self, earlier: Values | None) -> Values | None:
        """With the first values of variables that were found since. None if those could not be kept."""
        return {**self.first_values, **earlier} if earlier is not None and self.fits else None


class Adapter(abc.ABC):
    """Each guard has its own."""

    state: State
    open_dump: OpenDump
    framework: str  # As a sentence names it.
    inputs: Inputs | None = None
    why_unrepeatable = "Random numbers and Python state can make a replay differ."
    why_not_kept = "The batches that it took from an iterator could not be kept."
    end_of_data: tuple[type[BaseException], ...] = (StopIteration,)

    # Running a step.

    def claims_step(self) -> bool:
        """Is asked before each. False for one that no guard is to check, such as a part of a replay."""
        return True

    def obstacle(self) -> str | None:
        """What to tell the user, if steps can no longer be guarded."""
        return None

    def run(self, step: Step, batch: Batch, *, is_guarded: bool) -> Any:
        return step.run(batch)

    def run_again(self, step: Step, batch: Batch | None = None) -> Any:
        """With the inputs that were kept, or with a variation of its batch."""
        return (step.replay or step.run)(batch or step.batch)

    @abc.abstractmethod
    def heard_only_by(self, *audience: Listener) -> AbstractContextManager[None]:
        """For what the guard runs itself, which is no part of the program. These listeners get its events."""

    def pipeline_events(self) -> Sequence[Event]:
        """The latest from input pipelines, which cannot be replayed."""
        return ()

    # Checking it.

    @abc.abstractmethod
    def check(self, results: Any = None) -> CheckResult:
        """Of the variables too."""

    def accept_check(self) -> None:  # noqa: B027
        """All that the last one saw was healthy or meant, so it need not be looked at closely again."""

    def trained_variables(self) -> TrainedVariables:
        """It is asked once, after the first step that trains."""
        return TrainedVariables({})

    # Keeping its inputs.

    @abc.abstractmethod
    def copy_batch(self, batch: Batch) -> Batch:
        """Before the step. The program may fill the same array or list again for its next one."""

    def keep_inputs(self, step: Step, room_on_devices: float) -> tuple[int, int] | None:
        """After the step: sets its `elements`, and moves its batch and changes to the host if they pass that room.

        Returns the bytes of all three, and those that were on devices. None if some could not be kept.
        """
        return sum(array.nbytes for _, array in named_arrays((step.batch, step.changes), self.to_numpy)), 0

    # Explaining a failure.

    def reporting(self) -> AbstractContextManager[None]:
        """Around all that is done about it, until its report is on disk."""
        return nullcontext()

    def to_numpy(self, value: Any) -> Any:
        """A tensor as an array, or a composite one as a nest of its parts. Anything else stays as it is."""
        return value

    def arrays_in(self, nest: Any) -> Iterator[tuple[str, Array]]:
        return named_arrays(nest, self.to_numpy)

    @abc.abstractmethod
    def describe_variables(self) -> tuple[dict[int, str], MetricVariables | None]:
        """Their names, and which of them belong to metrics."""

    def locate(self, position: Position, used: set[int] | None, steps_since: int) -> Position:
        """Adds the model that has the `used` variables, or else the state's, and its count `steps_since` steps ago."""
        return position

    def values_at(self, origin: Origin, room: int) -> tuple[dict[str, Array], Element | None, list[str]]:
        """Its inputs and outputs by name, in at most `room` bytes, with their first bad element and any notes."""
        return {}, None, []

    def save_weights(self, files: SavedFailure, values: Values, names: Mapping[int, str]) -> None:
        """The variables hold those values, so the framework may add a file in its own format."""
        files.save_weights(values, names, self.to_numpy)

    # Trying a fix.

    def changed(self, value: Any, change: Callable[[Array], Array]) -> Any:
        """A tensor like this one, with other elements. Anything that is no plain tensor stays as it is."""
        return change(value) if isinstance(value, np.ndarray) else value

    def with_arrays(self, step: Step, change: Change) -> Step:
        return replace(
            step, batch=with_changed_arrays(step.batch, self.changed, functools.partial(change, step.number))
        )

    def running_with(self, change: ProgramChange) -> AbstractContextManager[None]:
        raise NotImplementedError(f"the ops of {self.framework} cannot be changed")

    def loss_sums(self) -> set[int]:
        """If a step returns the mean of all losses so far, the variables in which it adds them up."""
        return set()

    def loss_in(self, results: Any) -> float | None:
        """A scalar that is named so, or else the first."""

        def if_small(value: Any) -> Any:
            """It is asked in every step, so nothing else is fetched from a device."""
            return self.to_numpy(value) if all(length == 1 for length in getattr(value, "shape", ())) else None

        arrays = named_arrays(results, if_small)
        scalars = [(name, one) for name, one in arrays if one.size == 1 and one.dtype.kind == "f"]
        scalars.sort(key=lambda pair: (pair[0] != "loss", "loss" not in pair[0]))
        return float(scalars[0][1].item()) if scalars else None
