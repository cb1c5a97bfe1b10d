"""How each of a run's trainings went, as tables of steps by signals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...formats.training_records import Measure, Training
from .columns import Array
from .magnitudes import tables_from

_MOST_STEPS = 1 << 40


class TrainingTable(NamedTuple):
    record: Training
    first_steps: Array
    last_steps: Array
    counts: Array
    values: Array  # Rows by signals.
    bad_steps: Array

    def columns(self, *measures: Measure) -> list[int]:
        return [column for column, signal in enumerate(self.record.signals) if signal.measure in measures]

    def only(self, measure: Measure) -> Array:
        """Of a measure that has one signal, such as the loss. It is all NaN if there is none."""
        columns = self.columns(measure)
        return self.values[:, columns[0]].astype(float) if columns else np.full(len(self.counts), np.nan)


def table_from(record: Training) -> TrainingTable | None:
    """None if the record contradicts itself."""
    rows = len(record.counts)
    tables = tables_from(record.values, record.bad_steps, rows, len(record.signals))
    if tables is None or not len(record.first_steps) == len(record.last_steps) == rows or min(record.counts) < 1:
        return None
    if max(map(abs, (*record.first_steps, *record.last_steps, *record.counts))) > _MOST_STEPS:
        return None
    return TrainingTable(
        record, np.array(record.first_steps), np.array(record.last_steps), np.array(record.counts), *tables
    )


def latest_trainings(records: Iterable[Training]) -> list[TrainingTable]:
    """In the order in which they began."""
    latest = {record.number: record for record in records}
    return [table for number in sorted(latest) if (table := table_from(latest[number]))]
