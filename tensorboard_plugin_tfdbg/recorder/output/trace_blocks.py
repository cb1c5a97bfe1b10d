"""Writes all the traces of a healthy log at once, without decoding them one by one. The drop-in writes every step."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.annotations import Form
from ...formats.health import CHECKED, SUMMARY_LENGTH, Health
from ...formats.messages import DebugEvent, Mode
from ...formats.summaries import summary_proto
from ...store.columns import Array
from ..instrument.counts import Counts
from ..instrument.layout import Layout, Probe
from ..instrument.plan import Site
from .dump import Dump

_TIME_KEY = b"\x09"  # Field 1 of a DebugEvent, a double.
_SIGNS = 3  # A summary of FULL_HEALTH ends with the counts of negative, zero and positive elements.
_FORMS_KEPT = 64


class BlockPlan:
    """What is the same in each log of one layout."""

    def __init__(self, probes: list[Probe], mode: Mode) -> None:
        self.probes, self.mode = probes, mode
        self._places = np.array([(probe.low or 0, probe.high) for probe in probes], np.int64).reshape(-1, 2)
        self._constants = np.array([probe.constant is not None for probe in probes], bool)
        constants = [probe.constant for probe in probes if probe.constant is not None]
        self._constant_ranges = np.array([(one.min, one.max) for one in constants], float).reshape(-1, 2)
        self._constant_signs = np.array([(one.negative, one.zero, one.positive) for one in constants]).reshape(-1, 3)
        self._counted = np.array([probe.counted is Counts.ALL for probe in probes], bool)
        ends = np.array([probe.counts + Counts.ALL.length for probe in probes], np.int64)[self._counted]
        self._sign_places = ends[:, None] + np.arange(-_SIGNS, 0)
        shaped = (probe for probe in probes if probe.shape is not None)
        self.shape_places = [
            (probe.shape or 0) + axis for probe in shaped for axis in range(len(probe.site.shape or "?"))
        ]
        self.templates: dict[bytes, list[_Template]] = {}  # By the shapes.

    def __len__(self) -> int:
        return len(self.probes)

    @classmethod
    def of(cls, layout: Layout, mode: Mode, is_traced: Callable[[Site], bool]) -> BlockPlan | None:
        """None if its traces need to be decoded."""
        probes = [entry for entry in layout.entries if isinstance(entry, Probe)]
        if len(probes) < len(layout.entries) or mode == Mode.FULL_TENSOR:
            return None
        probes = [probe for probe in probes if is_traced(probe.site)]
        is_plain = mode in (Mode.NO_TENSOR, Mode.SHAPE) or all(_has_all_that_is_asked(one, mode) for one in probes)
        return cls(probes, mode) if is_plain else None

    def ranges(self, log: Array) -> Array:
        """NaN where the mode keeps none."""
        if self.mode != Mode.FULL_HEALTH:
            return np.full((len(self), 2), math.nan)
        ranges: Array = log[self._places] * (-1, 1)
        ranges[self._constants] = self._constant_ranges
        ranges[np.isinf(ranges)] = math.nan  # It is empty.
        return ranges

    def signs(self, log: Array, ranges: Array) -> Array:
        signs = (np.sign(ranges[:, :1]) == (-1, 0, 1)).astype("<f8")  # Right for the scalars, which are not counted.
        signs[self._counted], signs[self._constants] = log[self._sign_places], self._constant_signs
        return signs


def _has_all_that_is_asked(probe: Probe, mode: Mode) -> bool:
    is_counted = probe.counted is Counts.ALL or probe.site.shape == () or mode != Mode.FULL_HEALTH
    return probe.site.dtype.is_floating and (probe.constant is not None or (probe.low is not None and is_counted))


class Block(NamedTuple):
    site: Site  # Where it begins.
    plan: BlockPlan
    log: Array
    iteration: int


class _Template(NamedTuple):
    """A trace's record, but for its time and, between these two parts, the counts of its signs."""

    head: bytes
    tail: bytes
    slot: int
    form: Form


class BlockDump(Dump):
    def write_block(self, block: Block, step: int, times: Sequence[float]) -> None:
        """Its last traces, one for each time."""
        plan, log, first = block.plan, block.log, len(block.plan) - len(times)
        ranges, forms, append = plan.ranges(log), self._forms, self._files.append
        signs = plan.signs(log, ranges)[first:].tobytes() if plan.mode == Mode.FULL_HEALTH else b""
        width, flags = len(signs) // len(times), 0 if plan.mode in (Mode.NO_TENSOR, Mode.SHAPE) else CHECKED
        stamps, self._has_content = struct.pack(f"<{len(times)}d", *times), True
        rows = zip(self._templates(plan, log)[first:], ranges[first:].tolist(), strict=True)
        for number, ((head, tail, slot, form), (low, high)) in enumerate(rows):
            parts = (
                _TIME_KEY,
                stamps[8 * number : 8 * number + 8],
                head,
                signs[width * number : width * number + width],
                tail,
            )
            offset = append("graph_execution_traces", b"".join(parts))
            self._traces.append(
                (offset, slot, step, block.iteration, forms.setdefault(form, len(forms)), flags, low, high)
            )

    def _templates(self, plan: BlockPlan, log: Array) -> list[_Template]:
        key = log[plan.shape_places].tobytes()
        if key not in plan.templates:
            if len(plan.templates) > _FORMS_KEPT:
                plan.templates.clear()
            numbers = log.tolist()
            plan.templates[key] = [self._template(probe, probe.form(numbers), plan.mode) for probe in plan.probes]
        return plan.templates[key]

    def _template(self, probe: Probe, health: Health, mode: Mode) -> _Template:
        site = probe.site
        summary = summary_proto(health, mode, site.op.tensor_ids[site.slot])
        record = self.trace_record(site, mode, summary).SerializeToString()
        end = record.rindex(summary) + len(summary)
        head = record[: end - 8 * _SIGNS * (mode == Mode.FULL_HEALTH)]
        is_described = mode in SUMMARY_LENGTH and mode != Mode.CURT_HEALTH
        form = Form(health.dtype, health.shape, health.size) if is_described else Form(None, None, None)
        return _Template(head, record[end:], site.slot, form)

    def trace_record(self, site: Site, mode: Mode, tensor: bytes) -> DebugEvent:
        event = DebugEvent()
        message = event.graph_execution_trace
        message.tfdbg_context_id, message.op_name, message.output_slot = site.graph.id, site.op.name, site.slot
        message.tensor_debug_mode, message.device_name = mode, self.context.full_name(site.device)
        message.tensor_proto.MergeFromString(tensor)
        return event
