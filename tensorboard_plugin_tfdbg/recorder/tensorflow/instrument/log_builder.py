"""Adds the probes of one graph, and gathers their numbers into its log."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ....dialects.kinds import Activation
from ....dialects.tensorflow import op_kinds
from ....writing.descriptions import Site
from ...core.log_layout import Counts, Layout, Nested, Probe, Tap, Units
from ...core.tap_values import tap_length
from ..internals import tf
from . import probe_selection, probes
from .bodies import Body, Member, Tensor, add_control_result
from .counts import add_counts, finite_extremes
from .nodes import Nodes, node_name
from .probe_selection import Detail
from .probes import Extremes
from .shortcuts import derived_extremes, rearranged_from
from .taps import add_tap
from .unit_summaries import add_unit_summary

_DOUBLE = tf.float64
_ROOM_FOR_SHAPE = 12  # A size, up to ten dimensions, and a -1.


class LogBuilder:
    def __init__(self, nodes: Nodes, library: list[Any], *, can_be_fed: bool = False) -> None:
        """`can_be_fed`: any tensor may be given from outside, so nothing follows from an op's inputs."""
        self._nodes, self._library, self._can_be_fed = nodes, library, can_be_fed
        self._entries: dict[Member, list[Probe | Nested]] = defaultdict(list)
        self._wanted: dict[Site, tuple[Member, Tensor, Probe]] = {}
        self._details: dict[Site, Detail] = {}
        self._reads: dict[str, list[str]] = {}  # After each update. Both are named as control inputs.
        self._taps: list[tuple[Site, int, str]] = []
        self._watched: list[Probe] = []
        self._units: list[tuple[Site, int, str, Any]] = []  # Each with its length, its vector, and the dtype of that.
        self._nested: list[tuple[list[Nested], str]] = []

    def probe_op(self, member: Member, *, with_counts: bool, detail: Detail = Detail.EXTREMES) -> None:
        for tensor in self._read_updated(member) if member.updated else probe_selection.float_outputs(member):
            self.probe(member, tensor, detail)
        for counted in probe_selection.counted_for(member) if with_counts else ():
            self.probe(*counted)

    def _read_updated(self, member: Member) -> list[Tensor]:
        """An update has no result to probe, so its variables are read after it."""
        tensors = []
        for site, (holder, slot) in zip(member.updated, member.inputs, strict=False):
            handle = holder.references[slot]
            self._nodes.device, after = site.device, f"^{member.node.name}"
            if holder.outputs[slot].site.dtype == tf.resource:
                tensors.append(Tensor(self._nodes.add("ReadVariableOp", handle, after, dtype=site.dtype), site))
            else:
                tensors.append(Tensor(self._nodes.add("Identity", handle, after, T=site.dtype), site))
        self._reads[f"^{member.node.name}"] = [f"^{node_name(tensor.reference)}" for tensor in tensors]
        return tensors

    def hold_back_writes(self, body: Body) -> None:
        """A write waits for the update before it. It must wait for our read too, or that may show its result."""
        for node in (member.node for member in body.members if op_kinds.variables_written(member.op.type)):
            node.input.extend([read for name in node.input for read in self._reads.get(name, ())])
        reads = [read for own in self._reads.values() for read in own]
        if reads and body.graph.owner is not None and not body.under_xla:  # So must the next iteration of a loop.
            add_control_result(body.definition, "tfdbg_read", self._nodes.after(read[1:] for read in reads)[1:])

    def probe(self, member: Member, tensor: Tensor, detail: Detail) -> None:
        site = tensor.site
        if site not in self._wanted:
            self._wanted[site] = member, tensor, Probe(site)
            self._entries[member].append(self._wanted[site][2])
        self._details[site] = max(detail, self._details.get(site, detail))

    def watch(self, member: Member, tensor: Tensor) -> None:
        """Takes its extremes for the history of the training. It comes after all probes."""
        if tensor.site not in self._wanted:
            self._watched.append(Probe(tensor.site))
            self._wanted[tensor.site], self._details[tensor.site] = (member, tensor, self._watched[-1]), Detail.EXTREMES

    def summarise_units(self, tensor: Tensor, activation: Activation) -> None:
        self._nodes.device = tensor.site.device
        if summary := add_unit_summary(self._nodes, tensor, activation):
            self._units.append((tensor.site, *summary))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def tap(self, tensor: Tensor, capacity: int) -> None:
        self._nodes.device = tensor.site.device
        numbers = add_tap(self._nodes, tensor.reference, tensor.site, capacity)
        self._taps.append((tensor.site, tap_length(tensor.site, capacity), numbers))

    def nest(self, member: Member, nested: list[Nested], log: str) -> None:
        self._entries[member] += nested
        self._nested.append((nested, log))

    def finish(self, order: Iterable[Member], first_number: str | None = None) -> tuple[Layout, str]:
        nodes, layout, numbers = self._nodes, Layout(), _Numbers(self._nodes, self._library, self._can_be_fed)
        layout.entries = [entry for member in order for entry in self._entries.get(member, ())]
        for site, (member, tensor, probe) in self._wanted.items():
            numbers.take(member, tensor, probe, self._details[site])
        nodes.device = ""
        parts = [nodes.pack([first_number], _DOUBLE) if first_number else nodes.constant((1,), _DOUBLE)]
        parts += numbers.gather(layout)
        for nested, log in self._nested:
            parts.append(log)
            for entry in nested:
                entry.offset = layout.extend(entry.size)
        layout.watched = self._watched
        for dtype in dict.fromkeys(dtype for *_, dtype in self._units):
            alike = [one for one in self._units if one[3] == dtype]
            parts.append(nodes.cast(nodes.concat([vector for _, _, vector, _ in alike], dtype), dtype, _DOUBLE))
            layout.units += [Units(site, layout.extend(length), length) for site, length, *_ in alike]
        for site, length, tapped in self._taps:
            parts.append(tapped)
            layout.taps.append(Tap(site, layout.extend(length), length))
        return layout, nodes.concat(parts, _DOUBLE)


class _Numbers:
    """Those of the probes. Each kind is packed and cast together, which takes far fewer ops than one by one."""

    def __init__(self, nodes: Nodes, library: list[Any], can_be_fed: bool) -> None:
        self._nodes, self._library, self._can_be_fed = nodes, library, can_be_fed
        self._extremes: dict[Site | None, Extremes] = {}
        self._taken: dict[Site, tuple[Probe, Detail]] = {}
        self._alike: list[tuple[Probe, Probe]] = []  # The first has the elements of the second.
        # By dtype, and by whether they lack keys, since only those that are alike can be packed together.
        self._ranges: defaultdict[tuple[Any, bool], list[tuple[Probe, Extremes]]] = defaultdict(list)
        self._finite: defaultdict[Any, list[tuple[Probe, list[str]]]] = defaultdict(list)
        self._shapes: list[tuple[Probe, str, int]] = []
        self._counts: list[tuple[Probe, str, int]] = []

    def take(self, member: Member, tensor: Tensor, probe: Probe, detail: Detail) -> None:
        nodes, site = self._nodes, tensor.site
        if detail > Detail.SHAPE and not self._can_be_fed and (constant := member.constant) and constant.finite:
            probe.constant = constant  # A bad one goes in the log, where it makes the call stand out.
            return
        nodes.device = site.device
        if site.shape is None:
            parts = [nodes.pack([nodes.add("Size", tensor.reference, T=site.dtype, out_type=tf.int64)], tf.int64)]
            if detail == Detail.EXTREMES:
                self._shapes.append((probe, parts[0], 1))
            else:
                parts.append(nodes.add("Shape", tensor.reference, T=site.dtype, out_type=tf.int64))
                padded = nodes.concat([*parts, nodes.constant((-1,) * _ROOM_FOR_SHAPE, tf.int64)], tf.int64)
                bounds = nodes.integers(0), nodes.integers(_ROOM_FOR_SHAPE)
                fitted = nodes.add("Slice", padded, *bounds, T=tf.int64, Index=tf.int32)
                self._shapes.append((probe, fitted, _ROOM_FOR_SHAPE))
        elif None in site.shape:
            dimensions = nodes.add("Shape", tensor.reference, T=site.dtype, out_type=tf.int64)
            self._shapes.append((probe, dimensions, len(site.shape)))
        if detail == Detail.SHAPE:
            return
        source = None if self._can_be_fed or member.updated else rearranged_from(member, site.slot)
        if source is not None and source.shape != () and source in self._taken and self._taken[source][1] >= detail:
            self._alike.append((probe, self._taken[source][0]))
            return
        self._taken[site] = probe, detail
        real, dtype, shape = probes.as_real(nodes, tensor.reference, site.dtype, site.shape)
        extremes = None if self._can_be_fed else derived_extremes(nodes, member, site, self._extremes)
        if extremes is None or (detail > Detail.EXTREMES and not extremes.exact):
            extremes = probes.extremes(nodes, real, dtype, shape, self._library)
        self._extremes[site], probe.exact = extremes, extremes.exact
        self._ranges[dtype, extremes.keys is None].append((probe, extremes))
        if detail > Detail.EXTREMES and shape != ():
            probe.counted = Counts.BAD if detail == Detail.BAD_COUNTS else Counts.ALL
            self._counts.append((probe, add_counts(nodes, real, dtype, probe.counted, shape), probe.counted.length))
            if detail == Detail.FINITE_EXTREMES:
                self._finite[dtype].append((probe, finite_extremes(nodes, real, dtype)))

    def gather(self, layout: Layout) -> list[str]:
        nodes, parts = self._nodes, []
        for (dtype, _), ranges in self._ranges.items():
            lows, highs = probes.packed(nodes, [extremes for _, extremes in ranges], dtype)
            parts += [nodes.add("Neg", nodes.cast(lows, dtype, _DOUBLE), T=_DOUBLE), nodes.cast(highs, dtype, _DOUBLE)]
            for place, (probe, _) in enumerate(ranges, layout.extend(2 * len(ranges))):
                probe.low, probe.high = place, place + len(ranges)
        for dtype, pairs in self._finite.items():
            parts.append(nodes.cast(nodes.pack([end for _, ends in pairs for end in ends], dtype), dtype, _DOUBLE))
            for probe, _ in pairs:
                probe.finite = layout.extend(2)
        if self._shapes:
            parts.append(nodes.cast(nodes.concat([shape for _, shape, _ in self._shapes], tf.int64), tf.int64, _DOUBLE))
        for probe, _, length in self._shapes:
            probe.shape = range(layout.extend(length), layout.size)
        for probe, counts, length in self._counts:
            parts.append(counts)
            probe.counts = layout.extend(length)
        for probe, source in self._alike:
            probe.low, probe.high, probe.exact = source.low, source.high, source.exact
            probe.counted, probe.counts, probe.finite = source.counted, source.counts, source.finite
        return parts
