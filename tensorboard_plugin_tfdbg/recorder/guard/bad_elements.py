"""Finds the first bad element of an array, and the rows of the batch that it comes from, and puts them in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...diagnosis.phrases import spell_number
from ...formats.guard_records import Element
from ...store.index.columns import Array

_ROWS_LISTED, _ROWS_SPOKEN = 1000, 8


def element_in_batch(batch: dict[str, Array]) -> Element | None:
    bad = {name: array for name, array in batch.items() if is_bad(array).any()}
    # A mask holds Inf in every batch.
    name = min(bad, key=lambda name: not np.isnan(bad[name]).any(), default=None)
    return None if name is None else first_bad_element(f'the input "{name}"', bad[name], [], _rows_of_part(batch, name))


def _rows_of_part(batch: dict[str, Array], name: str) -> list[int]:
    """The values of a sparse or ragged tensor are one flat list, whose rows its other parts tell."""
    places = np.array(bad_rows(batch[name]), int)
    while name.endswith("/values"):
        name = name.removesuffix("/values")
        if f"{name}/row_splits" in batch:
            places = batch[f"{name}/row_splits"].searchsorted(places, "right") - 1
        elif f"{name}/dense_shape" in batch:
            places = batch[f"{name}/indices"][places, 0]
    rows: list[int] = np.unique(places).tolist()
    return rows


def is_bad(array: Array) -> Array:
    bad: Array = ~np.isfinite(array) if array.dtype.kind in "fc" else np.zeros(array.shape, bool)
    return bad


def _worst(array: Array) -> Array:
    """The NaNs, if there are any: an Inf beside them may be a mask."""
    nans: Array = np.isnan(array)
    return nans if nans.any() else is_bad(array)


def bad_rows(array: Array) -> list[int]:
    if not array.ndim or not array.size:
        return []
    rows: list[int] = np.flatnonzero(_worst(array).reshape(len(array), -1).any(axis=1)).tolist()
    return rows


def _inputs_at(operands: Sequence[Array], shape: tuple[int, ...], index: tuple[int, ...]) -> list[str]:
    try:
        return [_spelled(np.broadcast_to(operand, shape)[index]) for operand in operands]
    except ValueError:
        return []


def _spelled(number: Any) -> str:
    """As JavaScript reads it."""
    return spell_number(number).replace("Inf", "Infinity")


def first_bad_element(subject: str, array: Array, operands: Sequence[Array], rows: list[int] | None) -> Element:
    """`operands` are those of an op that made the array element by element."""
    index = tuple(map(int, np.unravel_index(_worst(array).argmax(), array.shape)))
    value, inputs = _spelled(array[index]), _inputs_at(operands, array.shape, index)
    place = f"The first bad element of {subject} is {value}, at {list(index)}" if index else f"{subject} is {value}"
    were = f", where the {'input was' if len(inputs) == 1 else 'inputs were'} {' and '.join(inputs)}" if inputs else ""
    description = f"{place[0].upper()}{place[1:]}{were}.".replace("Infinity", "Inf")
    if rows:
        listed, more = ", ".join(map(str, rows[:_ROWS_SPOKEN])), len(rows) - _ROWS_SPOKEN
        listed += f" and {more:,} more" if more > 0 else ""
        description += f" It comes from {'row' if len(rows) == 1 else 'rows'} {listed} of the batch."
    listed_rows = tuple(rows[:_ROWS_LISTED]) if rows else None
    return Element(index=index, value=value, inputs=tuple(inputs), rows=listed_rows, description=description)
