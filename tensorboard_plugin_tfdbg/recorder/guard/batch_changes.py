"""The changes that trials make to batches. Each gives, for an array of a step, the one to take its place."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Mapping

import numpy as np

from ...diagnosis.roots.remedies import FillIn, ReplaceRows, Standardise
from ...store.index.columns import Array

Batches = Mapping[int, Mapping[str, Array]]  # By step, and then by name.
Change = Callable[[int, str, Array], Array]


def change_for(remedy: ReplaceRows | FillIn | Standardise, batches: Batches) -> Change:
    if isinstance(remedy, ReplaceRows):
        return _replacing_rows(remedy, batches)
    if isinstance(remedy, FillIn):
        return lambda step, name, array: filled_in(array) if name == remedy.input else array
    moments = {name: _moments([batch[name] for batch in batches.values() if name in batch]) for name in remedy.inputs}
    return lambda step, name, array: _standardised(array, *moments[name]) if name in moments else array


def filled_in(array: Array) -> Array:
    """With the median of its finite elements in place of the others."""
    if array.dtype.kind != "f" or (finite := np.isfinite(array)).all():
        return array
    return np.where(finite, array, np.median(array[finite]) if finite.any() else 0).astype(array.dtype)


def _replacing_rows(remedy: ReplaceRows, batches: Batches) -> Change:
    healthy = [step for step in batches if step not in remedy.by_step]

    def change(step: int, name: str, array: Array) -> Array:
        size = statistics.mode([len(one) for one in batches[step].values() if one.ndim] or [0])
        # With a whole batch go its other parts, such as flattened labels and their count.
        is_part = remedy.by_step.get(step, ()) is None and (array.ndim or array.dtype.kind == "i")
        if step not in remedy.by_step or not (is_part or (array.ndim and len(array) == size)):
            return array
        rows = list(remedy.by_step[step] or range(size))
        good = np.setdiff1d(np.arange(size), rows)
        if len(good):
            order = np.arange(size)
            order[rows] = np.resize(good, len(rows))
            return array[order]
        if not healthy:
            raise NotImplementedError("there is no healthy batch to put in its place")
        return batches[min(healthy, key=lambda other: abs(other - step))].get(name, array)

    return change


def _moments(arrays: list[Array]) -> tuple[Array, Array]:
    """The mean and the deviation of each feature."""
    width = arrays[-1].shape[-1] if arrays[-1].ndim > 1 and len({one.shape[-1] for one in arrays}) == 1 else 1
    table = np.concatenate([one.reshape(-1, width) for one in arrays])
    deviation = table.std(axis=0, dtype=np.float64)
    return table.mean(axis=0, dtype=np.float64), np.where(deviation > 0, deviation, 1)


def _standardised(array: Array, mean: Array, deviation: Array) -> Array:
    scaled: Array = (array - mean) / deviation
    return (scaled if array.dtype.kind == "f" else scaled.round().clip(min=np.iinfo(array.dtype).min)).astype(
        array.dtype
    )
