"""The ops that sum up the units of an activation, as `core/training/units.py` does on the host."""

from __future__ import annotations

from typing import Any

from ....dialects.kinds import Activation
from ...core.training.units import SATURATION, sample_slices
from ..internals import tf
from .bodies import Tensor
from .nodes import Nodes


def add_unit_summary(nodes: Nodes, tensor: Tensor, activation: Activation) -> tuple[int, str, Any] | None:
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
        return slices[-1].stop, nodes.add("Max", sample, nodes.integers(*range(rank - 1)), T=dtype), dtype
    if activation is Activation.SOFTMAX:
        sample, rank = nodes.add("Max", sample, nodes.integers(rank - 1), T=dtype), rank - 1
    (middle, reach), axes = SATURATION[activation], nodes.integers(*range(rank))
    sizes = distances = nodes.add("Abs", sample, T=dtype)
    if middle:
        distances = nodes.add("Abs", nodes.add("Sub", sample, nodes.constant(middle, dtype), T=dtype), T=dtype)
    is_saturated = nodes.add("Greater", distances, nodes.constant(reach, dtype), T=dtype)
    saturated = nodes.add("Sum", nodes.cast(is_saturated, tf.bool, dtype), axes, T=dtype)
    total = nodes.cast(nodes.add("Size", sample, T=dtype, out_type=tf.int64), tf.int64, dtype)
    return 3, nodes.pack([saturated, total, nodes.add("Max", sizes, axes, T=dtype)], dtype), dtype
