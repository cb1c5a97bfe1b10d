"""The health of tensors. On an accelerator a probe leaves its numbers there, until all are fetched at once."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dialects.kinds import Activation
from ...formats.health import Health, health_from_extremes, health_of_array
from ...formats.tensors import LARGEST
from ...store.index.columns import Array
from ..core.training.units import SATURATION, sample_slices
from .internals import torch

FLOATS = {getattr(torch, name): name for name in LARGEST}


def is_on_host(tensor: Any) -> bool:
    return tensor.is_cpu  # type: ignore[no-any-return]


class Measurement:
    """Of a tensor of floats. It holds no reference to that."""

    __slots__ = ("_extremes", "_health", "dtype", "is_finite", "probe", "shape")

    def __init__(self, tensor: Any, *, is_finite: bool | None = None) -> None:
        """With `is_finite`, nothing is measured."""
        self.dtype, self.shape, self.is_finite = FLOATS[tensor.dtype], tensor.shape, is_finite
        self.probe: Sequence[Any] = ()
        self._extremes: tuple[float, float] | None = None
        self._health: Health | None = None
        if is_finite is not None:
            return
        if not tensor.numel():
            self.settle(math.inf, -math.inf)
        elif is_on_host(tensor):
            low, high = _extremes(tensor)
            self.settle(low.item(), high.item())
            if not self.is_finite:
                self.count(tensor)
        else:
            self.probe = [one.clone() for one in _extremes(tensor)] if tensor.numel() == 1 else _extremes(tensor)

    def settle(self, low: float, high: float) -> None:
        self._extremes, self.probe = (low, high), ()
        self.is_finite = low > high or -math.inf < low <= high < math.inf

    def count(self, tensor: Any) -> None:
        """Its elements, by kind. That takes several passes, and makes the host wait."""
        self._health = health_of_array(as_array(tensor), self.dtype)

    @property
    def health(self) -> Health:
        if self._health is None:
            shape = tuple(self.shape)
            if self._extremes is None:
                self._health = _finite_health(self.dtype, shape)
            else:
                self._health = health_from_extremes(self.dtype, shape, math.prod(shape), *self._extremes)
        return self._health


@functools.lru_cache(maxsize=1024)
def _finite_health(dtype: str, shape: tuple[int, ...]) -> Health:
    size = math.prod(shape)
    return Health(finite=True, dtype=dtype, rank=len(shape), shape=shape, size=size, nan=0, neg_inf=0, pos_inf=0)


def _extremes(tensor: Any) -> Sequence[Any]:
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    if not tensor.dim():
        return tensor, tensor
    if not tensor.is_contiguous():  # In the order of its memory, and with each element once, it needs no copy.
        axes = sorted(zip(tensor.stride(), tensor.shape, strict=True), reverse=True)
        tensor = tensor.as_strided([size if stride else 1 for stride, size in axes], [stride for stride, _ in axes])
    return torch.aminmax(tensor)  # type: ignore[no-any-return]


def unit_summary(tensor: Any, activation: Activation) -> Any:
    """As `core/training/units.py` describes it, on the tensor's device. None if it has no units."""
    slices = sample_slices(tuple(tensor.shape), activation)
    if slices is None or not tensor.numel() or tensor.is_complex():
        return None
    sample = tensor[slices].float()
    if activation is Activation.RECTIFIER:
        return sample.amax(tuple(range(sample.dim() - 1)))
    middle, reach = SATURATION[activation]
    sample = sample.amax(-1) if activation is Activation.SOFTMAX else sample
    saturated = ((sample - middle).abs() > reach).sum(dtype=torch.float32)
    return torch.stack([saturated, saturated.new_full((), sample.numel()), sample.abs().amax()])


def fetch(measurements: Sequence[Measurement], vectors: Sequence[Any]) -> list[Array]:
    """Settles the measurements, and gives the vectors as arrays. The host waits once for each accelerator."""
    tensors = [*(one for measurement in measurements for one in measurement.probe), *vectors]
    arrays: list[Any] = [None] * len(tensors)
    by_device = defaultdict[Any, dict[Any, list[int]]](lambda: defaultdict(list))
    for place, tensor in enumerate(tensors):
        by_device[tensor.device][tensor.dtype, tensor.dim()].append(place)
    for groups in by_device.values():
        wide = torch.float64 if any(dtype == torch.float64 for dtype, _ in groups) else torch.float32
        joined = [(torch.cat if rank else torch.stack)([tensors[i] for i in own]) for (_, rank), own in groups.items()]
        numbers, start = to_host(torch.cat([one.to(wide) for one in joined])).astype(np.float64), 0
        for place in (place for own in groups.values() for place in own):
            arrays[place] = numbers[start : start + tensors[place].numel()]
            start += len(arrays[place])
    for place, measurement in enumerate(measurements):
        measurement.settle(float(arrays[2 * place][0]), float(arrays[2 * place + 1][0]))
    return arrays[2 * len(measurements) :]


def to_host(tensor: Any) -> Array:
    """The one place where the host waits for a device. It copies, as memory that NumPy has seen cannot be resized."""
    return tensor.detach().to("cpu", copy=True).numpy(force=True)  # type: ignore[no-any-return]


def as_array(tensor: Any) -> Array:
    return to_host(tensor.detach().float() if tensor.dtype == torch.bfloat16 else tensor)
