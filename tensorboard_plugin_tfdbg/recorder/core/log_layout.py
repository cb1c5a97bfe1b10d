"""Where each probe's numbers lie in a call's log: the one float64 vector that its copy also returns.

A log has a fixed length, as XLA demands. Minima are negated and everything else is finite, so the whole
call is healthy exactly if every number is below +Inf. The first number is 0 for a graph that did not
run, and otherwise the loop iteration plus 1.
"""

from __future__ import annotations

import enum
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...formats.health import SUMMARY_LENGTH, Health, flags_of, health_from_extremes, health_from_range
from ...formats.protos import Mode
from ...formats.side_file import NO_ITERATION
from ...store.index.columns import Array
from ...writing.descriptions import Op, Shape, Site
from .tap_values import read_tap


class Trace(NamedTuple):
    site: Site
    health: Health | None
    iteration: int = NO_ITERATION  # Of the innermost loop.
    step: int = 0  # Counted from the call's first.
    tensor: bytes | None = None  # A TensorProto, in FULL_TENSOR mode.
    is_tap: bool = False
    values: Any = None  # Of a tap that had room for them.
    # With a layout and its log, it stands for all the traces in those, and `site` tells only where they belong.
    block: tuple[Layout, Array] | None = None

    def expanded(self) -> Iterable[Trace]:
        return (self,) if self.block is None else self.block[0].decode(self.block[1], self.iteration, self.step)


class Counts(enum.Enum):
    BAD = Mode.CONCISE_HEALTH  # -Inf, +Inf and NaN.
    ALL = Mode.FULL_HEALTH  # Also negative, zero and positive. On a CPU that takes ten times as long.

    @property
    def length(self) -> int:
        return SUMMARY_LENGTH[self.value]

    @property
    def kinds(self) -> tuple[str, ...]:
        """Those with which the numbers end."""
        return ("neg_inf", "pos_inf", "nan", "negative", "zero", "positive")[: 3 if self is Counts.BAD else 6]


@dataclass(eq=False, slots=True)
class Probe:
    site: Site
    low: int | None = None  # Neither is there if only the shape is wanted.
    high: int = 0
    exact: bool = True  # Or else they are only bounds.
    shape: range = range(0)  # Of its dimensions. If its rank is unknown: of its size, and perhaps of those and -1s.
    counted: Counts | None = None
    counts: int = 0
    finite: int | None = None  # Of the minimum and the maximum of the finite elements.
    constant: Health | None = None  # Known beforehand, so it takes no room.

    def form(self, numbers: list[float]) -> Health:
        """Its dtype, shape and size."""
        if self.constant is not None:
            return self.constant
        shape: Shape = self.site.shape
        lengths = [int(numbers[place]) for place in self.shape]
        if shape is None:
            size, shape = lengths[0], tuple(lengths[1 : lengths.index(-1)]) if -1 in lengths else None
        else:
            shape = tuple(lengths) or shape
            size = math.prod(length or 0 for length in shape)
        return Health(dtype=self.site.dtype.name, rank=None if shape is None else len(shape), shape=shape, size=size)


class Tap(NamedTuple):
    site: Site
    offset: int
    length: int

    def trace(self, log: Array, iteration: int, step: int) -> Trace:
        shape, values = read_tap(log[self.offset : self.offset + self.length], self.site)
        return Trace(self.site, Health(shape=shape, size=math.prod(shape)), iteration, step, is_tap=True, values=values)


class Units(NamedTuple):
    """The summary of an activation's units."""

    site: Site
    offset: int
    length: int


class Places(NamedTuple):
    """Where the numbers of one tensor lie, with an entry for each time that the log has room for it."""

    dtype: str
    ran: list[int]  # Of the number that tells whether its graph ran.
    numbers: list[Sequence[int]]  # Its two extremes, or the summary of its units.


@dataclass(eq=False)
class Nested:
    layout: Layout
    offset: int = 0
    rows: int | None = None  # For a loop, how many of its iterations there is room for.
    holds_steps: bool = False  # Each iteration is a training step.

    @property
    def size(self) -> int:
        return self.layout.size * (self.rows or 1)

    def logs(self, outer: Array) -> Array:
        """One row for each time that it ran and was kept."""
        rows = outer[self.offset : self.offset + self.size].reshape(-1, self.layout.size)
        ran: Array = rows[rows[:, 0] > 0]
        return ran


class Index(NamedTuple):
    """Lets NumPy go through all of a log's probes at once."""

    sites: list[Site]
    positions: Array  # Of all minima and maxima, grouped by site.
    site_numbers: Array  # Of each of those.
    starts: Array  # Of each site's group.


@dataclass(eq=False)
class Layout:
    size: int = 1
    entries: list[Probe | Nested] = field(default_factory=list)  # In the order of the ops.
    taps: list[Tap] = field(default_factory=list)
    # These serve the history of the training alone, and give no traces.
    watched: list[Probe] = field(default_factory=list)
    units: list[Units] = field(default_factory=list)

    def extend(self, length: int) -> int:
        """Makes room for so many numbers, and gives the place of the first."""
        self.size += length
        return self.size - length

    def decode(self, log: Array, iteration: int = NO_ITERATION, step: int = 0) -> Iterator[Trace]:
        yield from (tap.trace(log, iteration, step) for tap in self.taps)
        numbers = log[: self.taps[0].offset if self.taps else None].tolist()
        for entry in self.entries:
            if isinstance(entry, Probe):
                yield Trace(entry.site, entry.constant or _health(entry, numbers), iteration, step)
                continue
            for row in entry.logs(log):
                inner = int(row[0]) - 1 if entry.rows else iteration
                yield from entry.layout.decode(row, inner, inner if entry.holds_steps else step)

    def places(self) -> tuple[dict[tuple[Op, int], Places], dict[tuple[Op, int], Places]]:
        """Of exact extremes and of units, by op and slot."""
        extremes, units = dict[tuple[Op, int], Places](), dict[tuple[Op, int], Places]()
        for layout, start in self._all_logs(0):
            probes = (one for one in (*layout.entries, *layout.watched) if isinstance(one, Probe) and one.exact)
            found = [(extremes, one.site, [one.low, one.high]) for one in probes if one.low is not None]
            found += [(units, one.site, [*range(one.offset, one.offset + one.length)]) for one in layout.units]
            for table, site, numbers in found:
                places = table.setdefault((site.op, site.slot), Places(site.dtype.name, [], []))
                places.ran.append(start)
                places.numbers.append([start + number for number in numbers])
        return extremes, units

    def _all_logs(self, start: int) -> Iterator[tuple[Layout, int]]:
        yield self, start
        for entry in (entry for entry in self.entries if isinstance(entry, Nested)):
            for row in range(entry.rows or 1):
                yield from entry.layout._all_logs(start + entry.offset + row * entry.layout.size)

    @functools.cached_property
    def step_loop(self) -> Nested | None:
        return next((entry for entry in self.entries if isinstance(entry, Nested) and entry.holds_steps), None)

    def steps_taken(self, log: Array) -> int:
        return 1 if self.step_loop is None else int(self.step_loop.logs(log)[:, 0].max(initial=0))

    def by_step(self, log: Array) -> list[tuple[int, Layout, Array]]:
        """The log of each step that was kept, with its number within the call."""
        if self.step_loop is None:
            return [(0, self, log)]
        return [(int(row[0]) - 1, self.step_loop.layout, row) for row in self.step_loop.logs(log)]

    @functools.cached_property
    def trace_count(self) -> int:
        """At most."""
        return sum(1 if isinstance(e, Probe) else e.layout.trace_count * (e.rows or 1) for e in self.entries)

    @functools.cached_property
    def index(self) -> Index:
        sites: list[Site] = []
        positions, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for entry in self.entries:
            if isinstance(entry, Nested):
                inner, rows = entry.layout.index, entry.rows or 1
                row_offsets = entry.offset + entry.layout.size * np.arange(rows)
                positions.append((inner.positions[:, None] + row_offsets).ravel())
                numbers.append(np.repeat(inner.site_numbers, rows) + len(sites))
                sites += inner.sites
            elif entry.low is not None:
                positions.append(np.array([entry.low, entry.high]))
                numbers.append(np.full(2, len(sites)))
                sites.append(entry.site)
        site_numbers = np.concatenate(numbers)
        return Index(sites, np.concatenate(positions), site_numbers, site_numbers.searchsorted(np.arange(len(sites))))


def is_bad_log(log: Array) -> bool:
    return not log.max(initial=0) < math.inf


def _health(probe: Probe, numbers: list[float]) -> Health:
    form = probe.form(numbers)
    if probe.low is None:
        return form
    shape, size = form.shape, form.size or 0
    health = health_from_extremes(probe.site.dtype.name, shape, size, -numbers[probe.low], numbers[probe.high])
    if probe.counted is not None:
        finite = (health.min, health.max) if probe.finite is None else numbers[probe.finite : probe.finite + 2]
        return health_from_counts(health, numbers[probe.counts : probe.counts + probe.counted.length], *finite)
    return health if probe.exact else health_from_range(health.dtype, shape, size, flags_of(health), None, None)


def health_from_counts(ranged: Health, numbers: Sequence[float], low: float | None, high: float | None) -> Health:
    """Adds counts, and the extremes of the finite elements, to what the extremes of all elements told."""
    kinds = (Counts.ALL if len(numbers) == Counts.ALL.length else Counts.BAD).kinds
    counted = dict(zip(kinds, map(int, numbers[-len(kinds) :]), strict=True))
    bad, is_complex = counted["neg_inf"] + counted["pos_inf"] + counted["nan"], "complex" in (ranged.dtype or "")
    if bad == (ranged.size or 0) * (1 + is_complex):
        low = high = None
        counted.update(negative=0, zero=0, positive=0)
    if is_complex:  # The counts are of parts, not of elements.
        return msgspec.structs.replace(ranged, min=low, max=high)
    return msgspec.structs.replace(ranged, finite=not bad, min=low, max=high, holds=(), **counted)
