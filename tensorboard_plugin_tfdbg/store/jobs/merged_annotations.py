"""The side files of all workers, under the job's ids and times."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...formats.health import Health
from ...formats.protos import CodeLocation, parse_code_location
from ...formats.side_file import GraphLinks, Magnitudes, Watched
from ...formats.training_records import Training
from ..index.annotations import Annotations, Rows
from ..index.columns import Array
from .job_clock import StepClock
from .merged_context import OWN_BITS, WORKER_SHIFT, interleaved, named, tagged

_TENSOR_ID = "forward_tensor_id"


class _JobRows(Rows):
    def __init__(self, parts: Sequence[Rows]) -> None:
        self._parts = parts

    def of(self, offset: int) -> Array:
        worker = offset >> WORKER_SHIFT
        rows = self._parts[worker].of(offset & OWN_BITS).copy()
        if _TENSOR_ID in (rows.dtype.names or ()):
            rows[_TENSOR_ID] = tagged(worker, rows[_TENSOR_ID])
        return rows

    def column(self, name: str, offsets: Array, defaults: Array | int) -> Array:
        workers, defaults = offsets >> WORKER_SHIFT, np.broadcast_to(defaults, len(offsets))
        order = np.argsort(workers.astype(np.uint16), kind="stable")
        shares = np.split(order, np.bincount(workers, minlength=len(self._parts)).cumsum()[:-1])
        parts = zip(self._parts, shares, strict=True)
        values = np.concatenate(
            [part.column(name, offsets[share] & OWN_BITS, defaults[share]) for part, share in parts]
        )
        in_place = np.empty_like(values)
        in_place[order] = values
        return in_place


class JobAnnotations(Annotations):
    """It holds what describes events. Gaps and failures are read from each worker's own."""

    def __init__(self, parts: Sequence[Annotations], clock: StepClock) -> None:
        super().__init__()
        self._parts, self._clock = parts, clock
        self.header = next((part.header for part in parts if part), None)
        self.excerpt = parts[0].excerpt
        self.ended, self.expected = all(part.ended for part in parts), any(part.expected for part in parts)
        self.executions = _JobRows([part.executions for part in parts])
        self.traces = _JobRows([part.traces for part in parts])
        for worker, part in enumerate(parts):
            self.links.update((named(worker, key), _links(worker, links)) for key, links in part.links.items())
            self.variable_names.update((tagged(worker, key), name) for key, name in part.variable_names.items())
            self.magnitudes += (self._magnitudes(worker, record) for record in part.magnitudes)
            latest = {record.number: record for record in part.trainings}
            self.trainings += (self._training(worker, record) for record in latest.values())

    def argument(self, offset: int, position: int) -> Health | None:
        return self._parts[offset >> WORKER_SHIFT].argument(offset & OWN_BITS, position)

    def trace_health(self, offset: int, recorded: Health | None) -> Health | None:
        return self._parts[offset >> WORKER_SHIFT].trace_health(offset & OWN_BITS, recorded)

    def output_healths(self, offset: int, recorded: Sequence[Health | None]) -> list[Health | None]:
        return self._parts[offset >> WORKER_SHIFT].output_healths(offset & OWN_BITS, recorded)

    def skips_before(self, time: float) -> bool:
        return any(part.skips_before(float(self._clock.own(worker, time))) for worker, part in enumerate(self._parts))

    def _magnitudes(self, worker: int, record: Magnitudes) -> Magnitudes:
        tensors = [_watched(worker, tensor) for tensor in record.tensors]
        return replace(record, time=float(self._clock.common(worker, record.time)), tensors=tensors)

    def _training(self, worker: int, record: Training) -> Training:
        location = functools.cache(functools.partial(_location, worker))  # A layer's signals share theirs.
        return replace(
            record,
            time=float(self._clock.common(worker, record.time)),
            number=interleaved(worker, len(self._parts), record.number),
            signals=[
                replace(one, graph_id=named(worker, one.graph_id), code_location=location(one.code_location))
                for one in record.signals
            ],
            cuts=tuple(replace(cut, code_location=location(cut.code_location)) for cut in record.cuts),
        )


def _links(worker: int, links: GraphLinks) -> GraphLinks:
    forward = {name: (named(worker, graph_id), op) for name, (graph_id, op) in links.forward.items()}
    return replace(links, graph_id=named(worker, links.graph_id), forward=forward)


def _watched(worker: int, tensor: Watched) -> Watched:
    if tensor.graph_id:
        return replace(tensor, graph_id=named(worker, tensor.graph_id))
    return replace(tensor, code_location=_location(worker, tensor.code_location))


def _location(worker: int, encoded: bytes) -> bytes:
    if not encoded:
        return encoded
    host, frame_ids = parse_code_location(encoded)
    location = CodeLocation(host_name=host, stack_frame_ids=[named(worker, frame_id) for frame_id in frame_ids])
    return bytes(location.SerializeToString())
