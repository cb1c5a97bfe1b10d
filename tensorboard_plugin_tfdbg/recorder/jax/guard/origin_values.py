"""Finds the values at the origin, by running the failing step op by op, and says where the first bad one is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from ....dialects.jax.primitives import PRODUCTS
from ....formats.guard_records import Element
from ....store.index.columns import Array
from ....store.model.refs import parse_ref
from ...guard.bad_elements import bad_rows, first_bad_element, is_bad
from ...guard.interface import Batch, Origin
from ...guard.saved_failure import named_arrays
from ..instrument.stepwise import Tap
from ..tracing.bodies import Node

Place = tuple[str, str]  # A graph's id, and an op's name.


def changed(value: Any, change: Callable[[Array], Array]) -> Any:
    """An array like this one, and on the same devices, with other elements."""
    if not isinstance(value, jax.Array | np.ndarray) or jax.dtypes.issubdtype(value.dtype, jax.dtypes.extended):
        return value
    array = next(named_arrays(value, to_numpy))[1]
    if (other := change(array)) is array:
        return value
    other = np.asarray(other).astype(value.dtype)
    return jax.device_put(other, value.sharding if value.committed else None) if isinstance(value, jax.Array) else other


def to_numpy(value: Any) -> Any:
    if not isinstance(value, jax.Array):
        return value
    return np.asarray(jax.random.key_data(value) if jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key) else value)


def values_at(
    origin: Origin, room: int, rerun: Callable[[Batch, Tap], None]
) -> tuple[dict[str, Array], Element | None, list[str]]:
    born = next(hop for hop in origin.finding.path if hop.is_start)
    ops = [origin.navigator.op(ref) if (ref := parse_ref(text)) else None for text in (origin.finding.ref, born.ref)]
    if ops[0] is None or ops[1] is None:
        return {}, None, ["The origin's values are kept only for an op in a jitted function."]
    subject, maker = ((op.graph.id, op.name) for op in ops if op)

    def values_for(batch: Batch) -> _Values:
        rerun(batch, values := _Values(subject, maker))
        return values

    found = values_for(origin.batch)
    name = "output_0" if subject == maker else "gradient"
    if name not in found.arrays or not is_bad(result := found.arrays[name]).any():
        return {}, None, ["The origin's values could not be had. Those inside shard_map or pmap are not kept."]
    operands = [one for key, one in found.arrays.items() if key.startswith("input") and found.is_elementwise]
    rows, length = bad_rows(result), len(result) if result.ndim else 0
    if length not in origin.row_counts or len(rows) == length:
        rows = []
    else:  # A first dimension as long as the batch may be chance. It is not, if the bad rows move when the batch's do.
        rolled = {
            key: changed(one, lambda array: np.roll(array, 1, 0)) if np.shape(one)[:1] == (length,) else one
            for key, one in origin.batch.items()
        }
        again = values_for(rolled).arrays.get(name)
        rows = rows if again is not None and bad_rows(again) == sorted((row + 1) % length for row in rows) else []
    element = first_bad_element("the result" if subject == maker else "the gradient", result, operands, rows or None)
    kept, notes = {}, []
    for key, array in found.arrays.items():
        if array.nbytes <= room:
            kept[key], room = array, room - array.nbytes
        else:
            notes.append(f"The origin's {key} was not kept: its {array.nbytes:,} bytes would pass disk_limit.")
    return kept, element, notes


class _Values:
    """Of the first time that the op is bad. Those of its forward op count if that ran along with it, or only once."""

    def __init__(self, subject: Place, maker: Place) -> None:
        self._subject, self._maker = subject, maker
        self._forward: tuple[list[Any], list[Any]] = [], []
        self._runs = 0
        self.arrays: dict[str, Array] = {}
        self.is_elementwise = False

    def __call__(self, node: Node, inputs: list[Any], outputs: list[Any]) -> None:
        site = node.outputs[0].site if node.outputs and not self.arrays else None
        place = site and (site.graph.id, site.op.name)
        if place == self._subject:
            self._forward, self._runs = (inputs, outputs), self._runs + 1
            self.is_elementwise = node.type not in PRODUCTS and not node.type.startswith(("reduce", "cum", "gather"))
        if place == self._maker and is_bad(made := next(named_arrays(outputs[0], to_numpy))[1]).any():
            if self._runs == 1 or self._subject[0] == self._maker[0]:
                for kind, arrays in zip(("input", "output"), self._forward, strict=True):
                    for number, array in enumerate(arrays):
                        self.arrays.update(named_arrays(array, to_numpy, f"{kind}_{number}"))
            if self._subject != self._maker:
                self.arrays["gradient"] = made
