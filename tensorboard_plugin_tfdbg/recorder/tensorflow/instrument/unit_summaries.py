"""The ops that sum up the units of an activation, as `core/training/units.py` does on the host."""

from __future__ import annotations

from typing import Any

from ....dialects.kinds import Activation
from ...core.training.units import SATURATION, sample_slices
from ..internals import tf
from .bodies import Tensor
from .nodes import Nodes
from .probes import maximum


def add_unit_summary(
    nodes: Nodes, tensor: Tensor, activation: Activation, library: list[Any]
) -> tuple[int, str, Any] | None:
    """Its length, its vector, and the dtype of that."""
    site = tensor.site
    slices = sample_slices(site.shape, activation) if site.dtype.is_floating else None
    if slices is None:
        return None
    bounds = (nodes.integers(*(getattr(one, field) for one in slices)) for field in ("start", "stop", "step"))
    dtype, rank = tf.float32 if site.dtype.size == 2 else site.dtype, len(slices)
    sample = nodes.add("StridedSlice", tensor.reference, *bounds, T=site.dtype, Index=tf.int32)
    sample = nodes.cast(sample, site.dtype, dtype)
    if activation is Activation.RECTIFIER:
        return slices[-1].stop, maximum(nodes, sample, dtype, range(rank - 1), library), dtype
    if activation is Activation.SOFTMAX:
        sample, rank = maximum(nodes, sample, dtype, [rank - 1], library), rank - 1
    middle, reach = SATURATION[activation]
    sizes = distances = nodes.add("Abs", sample, T=dtype)
    if middle:
        distances = nodes.add("Abs", nodes.add("Sub", sample, nodes.constant(middle, dtype), T=dtype), T=dtype)
    whole = tf.int32 if nodes.under_xla else dtype  # A Sum of floats would go the way of a Max.
    is_saturated = nodes.add("Greater", distances, nodes.constant(reach, dtype), T=dtype)
    count = nodes.add("Sum", nodes.cast(is_saturated, tf.bool, whole), nodes.integers(*range(rank)), T=whole)
    saturated = nodes.cast(count, whole, dtype)
    total = nodes.cast(nodes.add("Size", sample, T=dtype, out_type=tf.int64), tf.int64, dtype)
    return 3, nodes.pack([saturated, total, maximum(nodes, sizes, dtype, range(rank), library)], dtype), dtype
