"""What a step is given, in PyTorch: its batch, and its learning rate."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from ...dialects.pytorch.dialect import PYTORCH
from ...store.index.columns import Array
from ..core.framework import RateSource
from . import hooks, internals, measuring
from .internals import torch

dialect = PYTORCH


def size_in_bytes(tensor: Any) -> int | None:
    if isinstance(tensor, np.ndarray):
        return tensor.nbytes if tensor.dtype.kind in "iuf" else None
    return None if tensor.is_complex() or tensor.dtype is torch.bool else tensor.numel() * tensor.element_size()


def as_array(tensor: Any) -> Array:
    with internals.unseen():
        return tensor if isinstance(tensor, np.ndarray) else measuring.as_array(tensor)


def sample_of_weight(handle: Any, most: int) -> Array:
    with internals.unseen():
        return np.array(measuring.as_array(handle.flatten()[:: -(-handle.numel() // most) | 1]).real, np.float64)


def rate_source(handle_ids: Collection[int]) -> RateSource | None:
    return hooks.session.tracer.clock.rate_source() if hooks.session else None
