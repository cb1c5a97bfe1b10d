"""Adds the probes of one graph, and gathers their numbers into its log."""

from __future__ import annotations

import sys
from collections import defaultdict
from typing import Any

from ...diagnosis import op_kinds
from ...formats.health import health_of
from ...formats.messages import Mode
from ..internals import tf
from . import probes, selection
from .bodies import Body, Member, Tensor
from .layout import Layout, Nested, Probe, Tap
from .plan import Shape, Site
from .shortcuts import Extremes, derived_extremes
from .taps import add_tap, tap_length

_DOUBLE = tf.float64


class LogBuilder:
    def __init__(self, body: Body, library: list[Any]) -> None:
        self._body, self._nodes, self._library = body, body.nodes, library
        self._entries: dict[Member, list[Probe | Nested]] = defaultdict(list)
        self._probes: dict[Site, Probe] = {}
        self._real: dict[Site, tuple[str, Any]] = {}
        self._extremes: dict[Site, Extremes] = {}
        self._shapes: list[tuple[Probe, str, int]] = []
        self._triggers: dict[Site, list[Site | None]] = defaultdict(list)
        self._reducers: dict[Any, str] = {}
        self._taps: list[tuple[Site, int, str]] = []
        self._nested: list[tuple[list[Nested], str]] = []

    def probe_op(self, member: Member) -> None:
        results = selection.float_outputs(member)
        for tensor in results:
            self._probe(member, tensor)
        if not results or not selection.needs_counts(member):
            return
        inputs = [(maker, maker.outputs[slot]) for maker, slot in member.inputs if slot < len(maker.outputs)]
        for result in results if op_kinds.is_entry(member.op.type) else results[:1]:
            for producer, tensor in [(member, result), *inputs]:
                if tensor.site.dtype in selection.FLOATS and producer.op.type not in op_kinds.BRANCHES | op_kinds.LOOPS:
                    self.count(producer, tensor, result.site)

    def _probe(self, member: Member, tensor: Tensor) -> None:
        site, nodes = tensor.site, self._nodes
        if site in self._probes:
            return
        probe = self._probes[site] = Probe(site)
        self._entries[member].append(probe)
        if member.node is not None and member.node.op == "Const":
            probe.constant = health_of(Mode.FULL_TENSOR, member.node.attr["value"].tensor)
            if probe.constant is not None and probe.constant.finite:
                return
            probe.constant = None  # In the log, a bad one makes the call stand out.
        nodes.device = site.device
        real, dtype, shape = probes.as_real(nodes, tensor.reference, site.dtype, site.shape)
        self._real[site] = real, dtype
        derived = derived_extremes(nodes, member, site, self._extremes, self._body.under_xla)
        self._extremes[site] = derived or Extremes(*self._measured_extremes(real, dtype, shape))
        probe.exact = self._extremes[site].exact
        if site.shape is None:
            size = nodes.add("Size", tensor.reference, T=site.dtype, out_type=tf.int64)
            self._shapes.append((probe, nodes.pack([size], tf.int64), 1))
        elif None in site.shape:
            dimensions = nodes.add("Shape", tensor.reference, T=site.dtype, out_type=tf.int64)
            self._shapes.append((probe, dimensions, len(site.shape)))

    def count(self, member: Member, tensor: Tensor, trigger: Site | None) -> None:
        """Has it counted whenever `trigger` is bad, or else always."""
        self._probe(member, tensor)
        if tensor.site in self._real and tensor.site.shape != ():
            self._triggers[tensor.site].append(trigger)

    def tap(self, tensor: Tensor, capacity: int) -> None:
        self._nodes.device = tensor.site.device
        numbers = add_tap(self._nodes, tensor.reference, tensor.site, capacity)
        self._taps.append((tensor.site, tap_length(tensor.site, capacity), numbers))

    def nest(self, member: Member, nested: list[Nested], log: str) -> None:
        self._entries[member] += nested
        self._nested.append((nested, log))

    def finish(self, first_number: str | None) -> tuple[Layout, str]:
        nodes, layout = self._nodes, Layout()
        layout.entries = [entry for member in self._body.members for entry in self._entries.get(member, ())]
        counts = [self._counts(site, triggers) for site, triggers in self._triggers.items()]
        nodes.device = ""
        parts = [nodes.pack([first_number], _DOUBLE) if first_number else nodes.constant((1,), _DOUBLE)]

        def place(length: int) -> int:
            layout.size += length
            return layout.size - length

        for dtype in dict.fromkeys(dtype for _, dtype in self._real.values()):
            sites = [site for site, (_, own) in self._real.items() if own == dtype]
            for name in ("low", "high"):
                packed = nodes.pack([getattr(self._extremes[site], name) for site in sites], dtype)
                packed = nodes.cast(packed, dtype, _DOUBLE)
                parts.append(nodes.add("Neg", packed, T=_DOUBLE) if name == "low" else packed)
                for site in sites:
                    setattr(self._probes[site], name, place(1))
        if self._shapes:
            parts.append(nodes.cast(nodes.concat([shape for _, shape, _ in self._shapes], tf.int64), tf.int64, _DOUBLE))
        for probe, _, length in self._shapes:
            probe.shape = place(length)
        if counts:  # The finite minimum of nothing is +Inf.
            largest = nodes.constant(sys.float_info.max, _DOUBLE)
            parts.append(nodes.add("Minimum", nodes.concat(counts, _DOUBLE), largest, T=_DOUBLE))
        for site in self._triggers:
            self._probes[site].counts = place(probes.COUNTS_LENGTH)
        for nested, log in self._nested:
            parts.append(log)
            for entry in nested:
                entry.offset = place(entry.size)
        for site, length, numbers in self._taps:
            parts.append(numbers)
            layout.taps.append(Tap(site, place(length), length))
        return layout, nodes.concat(parts, _DOUBLE)

    def _measured_extremes(self, tensor: str, dtype: Any, shape: Shape) -> tuple[str, str]:
        if not self._body.under_xla:
            return probes.extremes(self._nodes, tensor, dtype, shape)
        if dtype not in self._reducers:
            self._library.append(probes.extremes_reducer(dtype))
            self._reducers[dtype] = self._library[-1].signature.name
        return probes.compiled_extremes(self._nodes, tensor, dtype, shape, self._reducers[dtype])

    def _counts(self, site: Site, triggers: list[Site | None]) -> str:
        nodes, (tensor, dtype), skip = self._nodes, self._real[site], None
        nodes.device = site.device
        if None in triggers and self._body.under_xla:
            return probes.compiled_counts(nodes, tensor, dtype)
        for trigger in dict.fromkeys(triggers):
            is_fine = nodes.constant(False, tf.bool) if trigger is None else self._is_finite(trigger)
            skip = is_fine if skip is None else nodes.add("LogicalAnd", skip, is_fine)
        assert skip is not None
        if self._body.under_xla:
            return probes.compiled_counts_unless(nodes, skip, tensor, dtype, self._library)
        return probes.counts_unless(nodes, skip, tensor, dtype)

    def _is_finite(self, site: Site) -> str:
        (low, high, _), (_, dtype) = self._extremes[site], self._real[site]
        return self._nodes.add("IsFinite", self._nodes.add("AddV2", low, high, T=dtype), T=dtype)
