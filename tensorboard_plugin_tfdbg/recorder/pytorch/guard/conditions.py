"""What a call depends on beside its arguments: random states, autocast, and the settings of optimizers."""

from __future__ import annotations

import contextlib
import functools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..internals import torch
from .nests import Tensor

Autocast = tuple[tuple[str, Any], ...]  # The kinds of device for which it is on, and their dtypes.
Settings = list[tuple[dict[str, Any], dict[str, Any]]]  # Each dict of the program's, and what it held.


class RandomState(NamedTuple):
    host: Any
    devices: tuple[tuple[Any, Any], ...]
    python: Any = None
    numpy: Any = None

    def restore(self) -> None:
        torch.set_rng_state(self.host)
        for device, state in self.devices:
            torch.get_device_module(device).set_rng_state(state, device)
        if self.python is not None:
            random.setstate(self.python)
            np.random.set_state(self.numpy)

    def by_name(self) -> dict[str, Any]:
        named = {"cpu": self.host, **{str(device): state for device, state in self.devices}}
        if self.python is not None:
            named.update(python=np.array(self.python[1]), numpy=self.numpy["state"])
        return named


_last_of_python: list[object] = [None]


def random_state(devices: Iterable[Any], *, of_python: bool) -> RandomState:
    on_devices = tuple([(device, torch.get_device_module(device).get_rng_state(device)) for device in devices])
    if not of_python:
        return RandomState(torch.get_rng_state(), on_devices)
    if (python := random.getstate()) != _last_of_python[0]:  # It is large, and rarely changes.
        _last_of_python[0] = python
    return RandomState(torch.get_rng_state(), on_devices, _last_of_python[0], np.random.get_state(legacy=False))


@functools.cache
def _device_kinds() -> tuple[str, ...]:
    accelerator = torch.accelerator.current_accelerator()
    return tuple(filter(torch.amp.is_autocast_available, ("cpu", *([accelerator.type] if accelerator else []))))


def autocast() -> Autocast:
    return tuple(
        [(kind, torch.get_autocast_dtype(kind)) for kind in _device_kinds() if torch.is_autocast_enabled(kind)]
    )


def set_autocast(wanted: Autocast) -> None:
    """Its cache of casts lasts as long as it stays the same, as it does within one `with` block."""
    if wanted != autocast():
        torch.clear_autocast_cache()
        for kind in _device_kinds():
            torch.set_autocast_enabled(kind, kind in dict(wanted))
        for kind, dtype in wanted:
            torch.set_autocast_dtype(kind, dtype)


def settings_of(optimizers: Iterable[Any], schedulers: Iterable[Any] = ()) -> Settings:
    groups = (group for optimizer in optimizers for group in optimizer.param_groups)
    return [(own, _copied(own)) for own in (*groups, *(one.__dict__ for one in schedulers))]


def apply_settings(settings: Settings) -> None:
    for own, held in settings:
        own.update(_copied(held))


def _copied(own: dict[str, Any]) -> dict[str, Any]:
    """A learning rate may be a tensor, which its schedule fills in place."""
    return {**own, "lr": own["lr"].clone()} if isinstance(own.get("lr"), Tensor) else dict(own)


@contextlib.contextmanager
def preserved(devices: Iterable[Any], attributes: Sequence[dict[str, Any]]) -> Iterator[None]:
    """Whatever a replay does to these, the program finds them as it left them."""
    randomness, casts, copies = random_state(devices, of_python=True), autocast(), list(map(dict, attributes))
    dtypes = {kind: torch.get_autocast_dtype(kind) for kind in _device_kinds()}
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.clear_autocast_cache()
        randomness.restore()
        set_autocast(casts)
        for kind, dtype in dtypes.items():
            torch.set_autocast_dtype(kind, dtype)
        for own, held in zip(attributes, copies, strict=True):
            own.update(held)
