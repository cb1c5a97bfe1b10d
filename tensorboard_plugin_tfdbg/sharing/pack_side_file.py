"""Copies into a pack the records of a side file that are not about single events."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from ..formats import side_file as records
from ..formats.input_records import StepInputs
from ..formats.progress_records import Heartbeat, KeptFinding
from ..formats.side_file import Annotation, Magnitudes, Watched
from ..formats.training_records import Cut, LayerOfOp, Signal, Training
from ..store.index.columns import Array
from ..store.index.magnitudes import history_from
from ..store.index.trainings import latest_trainings
from ..store.model.recording import Recording
from .pack_writer import PackWriter, payloads_of
from .privacy import Privacy

_Located = TypeVar("_Located", Watched, Signal, Cut)

_EXACT_HISTORY_BYTES = 1 << 18
_STEPS_PER_BIT = 32  # A longer history is rounded to about 1%, since its last digits do not compress.
_LEFT_OUT = (StepInputs, LayerOfOp)  # The pack carries the diagnosis that was made from them.
_REWRITTEN = (
    records.Header,
    records.EventDetails,
    records.Excerpt,
    Magnitudes,
    Training,
    KeptFinding,
    Heartbeat,
    records.End,
)


def lasting_records(recording: Recording) -> Iterator[Annotation]:
    if recording.annotations:
        decoded = map(records.decode, payloads_of(recording, records.KIND))
        for record in decoded:
            if isinstance(record, records.Libraries):
                yield records.Libraries(_in_use(record.standard, recording), _in_use(record.packages, recording))
            elif record and not isinstance(record, _REWRITTEN + _LEFT_OUT):
                yield record


def _in_use(folders: list[str], recording: Recording) -> list[str]:
    """The others explain no frame, and may name a home that the anonymizer has not met."""
    return [folder for folder in folders if any(source.path.startswith(folder) for source in recording.sources.files)]


def histories(
    recording: Recording, harm_times: Sequence[float], writer: PackWriter, privacy: Privacy
) -> Iterator[Magnitudes]:
    """Of each series, the latest record, and the first after the harm, in which those steps are not yet merged."""
    written = [record for record in recording.annotations.magnitudes if record.tensors]
    harm = min(harm_times, default=math.inf)
    latest = {record.tensors[0]: number for number, record in enumerate(written)}
    after_harm = {one.tensors[0]: number for number, one in reversed(list(enumerate(written))) if one.time >= harm}
    chosen = [written[number] for number in sorted({*latest.values(), *after_harm.values()})]
    fineness = _fineness(sum(len(record.log2_peaks) for record in chosen), privacy)
    for record in chosen:
        if history := history_from(record):
            peaks = np.round(history.log2_peaks * fineness) / fineness if fineness else history.log2_peaks
            yield replace(record, tensors=_relocated(record.tensors, writer), log2_peaks=_deflated(peaks))


def trainings(recording: Recording, writer: PackWriter, privacy: Privacy) -> Iterator[Training]:
    """The latest of each. What a spike's batch held stays behind, like every other record of a batch."""
    tables = latest_trainings(recording.annotations.trainings)
    fineness = _fineness(sum(len(table.record.values) for table in tables), privacy)
    for table in tables:
        record, values = table.record, table.values.copy()
        if fineness:
            columns = table.columns("activation", "gradient", "weight", "update")
            columns += [] if privacy.values else table.columns("loss")
            values[:, columns] = _rounded(values[:, columns], fineness)
        if not privacy.values:
            cuts = tuple(replace(cut, incoming=0.0, outgoing=0.0) for cut in record.cuts)
            record = replace(record, first_loss=None, spikes=(), cuts=cuts)
        yield replace(
            record,
            signals=_relocated(record.signals, writer),
            values=_deflated(values),
            spikes=tuple(replace(spike, anomaly=None) for spike in record.spikes),
            cuts=tuple(_relocated(record.cuts, writer)),
        )


def _fineness(size: int, privacy: Privacy) -> int | None:
    """The steps per bit, if there is any rounding. A peak is one of a tensor's values, and its power of two is not."""
    return 1 if not privacy.values else _STEPS_PER_BIT if size > _EXACT_HISTORY_BYTES else None


def _rounded(values: Array, fineness: int) -> Array:
    with np.errstate(divide="ignore"):
        bits = np.round(np.log2(np.abs(values, dtype=float)) * fineness) / fineness
    return np.asarray(np.sign(values) * np.minimum(np.exp2(bits), np.finfo(np.float32).max))


def _deflated(table: Array) -> bytes:
    return zlib.compress(table.astype("<f4").tobytes())


def _relocated(items: Sequence[_Located], writer: PackWriter) -> list[_Located]:
    return [replace(one, code_location=one.code_location and writer.copy_location(one.code_location)) for one in items]
