"""The health of eager tensors. One on an accelerator is reduced there, and only its numbers are fetched."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from ....formats.health import Health, health_from_extremes, health_of_array
from ....store.index.columns import Array
from ...core.log_layout import Counts, health_from_counts
from .. import internals
from ..internals import tf
from . import probes
from .bodies import add_parameter, add_result
from .counts import add_counts, finite_extremes
from .nodes import Nodes, copy_name
from .probe_selection import FLOATS

_FLOAT_NAMES = {dtype.as_datatype_enum: dtype.name for dtype in FLOATS}
_LENGTH = 4 + Counts.ALL.length  # The extremes, the finite extremes, and the counts.


def is_on_accelerator(tensor: Any) -> bool:
    """A TPU lacks the ops that count."""
    device: str = tensor.backing_device
    return "CPU:" not in device and "TPU:" not in device


def health_of_tensor(tensor: Any) -> Health | None:
    return measure([tensor])[0][0]


def measure(tensors: Sequence[Any | None], log: Any = None) -> tuple[list[Health | None], Array | None]:
    """Also gives the numbers of a `log`. All that is on an accelerator is fetched as one vector."""
    healths: list[Health | None] = [None] * len(tensors)
    remote = []
    for place, tensor in enumerate(tensors):
        if tensor is not None and (name := _FLOAT_NAMES.get(tensor.dtype.as_datatype_enum)):
            if is_on_accelerator(tensor):
                remote.append(place)
            else:
                healths[place] = health_of_array(internals.array_of(tensor), name)
    if not remote:
        return healths, None if log is None else internals.array_of(log)
    with internals.without_op_callbacks(), internals.without_tape():
        vectors = [_summary(tensors[place]) for place in remote] + [log] * (log is not None)
        with tf.device(vectors[0].backing_device):
            numbers = internals.array_of(tf.concat(vectors, 0) if len(vectors) > 1 else vectors[0])
    for place, row in zip(remote, numbers[: _LENGTH * len(remote)].reshape(-1, _LENGTH).tolist(), strict=True):
        healths[place] = _health(tensors[place], row)
    return healths, None if log is None else numbers[_LENGTH * len(remote) :]


def part_of(tensor: Any, slices: tuple[slice, ...], *, flat: bool = False) -> Array:
    """From an accelerator, only that part is fetched."""
    if not is_on_accelerator(tensor):
        array: Array = internals.array_of(tensor)
        return (array.reshape(-1) if flat else array)[slices]
    with internals.without_op_callbacks(), internals.without_tape():
        part: Array = internals.array_of((tf.reshape(tensor, [-1]) if flat else tensor)[slices])
    return part


def _health(tensor: Any, numbers: list[float]) -> Health:
    shape = tuple(tensor.shape)
    ranged = health_from_extremes(tensor.dtype.name, shape, tensor.shape.num_elements(), *numbers[:2])
    return health_from_counts(ranged, numbers[4:], *numbers[2:4])


def _summary(tensor: Any) -> Any:
    with tf.device(tensor.backing_device):
        return internals.call_by_name(_summarizer(tensor.dtype, internals.wants_determinism()), tensor)


@functools.cache
def _summarizer(dtype: Any, is_deterministic: bool) -> bytes:
    """The name of a function. Determinism decides which ops it may use."""
    definition = internals.FunctionDef()
    definition.signature.name, nodes = copy_name("summary"), Nodes(definition.node_def)
    add_parameter(definition, "tensor", dtype, None)
    real, part, _ = probes.as_real(nodes, "tensor", dtype, None)
    ends = nodes.pack([*probes.extremes(nodes, real, part, None, [])[:2], *finite_extremes(nodes, real, part)], part)
    counts = add_counts(nodes, real, part, Counts.ALL, ())  # As for a small one: an accelerator does it in one pass.
    add_result(
        definition, "numbers", nodes.concat([nodes.cast(ends, part, tf.float64), counts], tf.float64), tf.float64
    )
    internals.add_functions([definition])
    return bytes(definition.signature.name.encode())
