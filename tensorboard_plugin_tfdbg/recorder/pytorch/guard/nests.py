"""The tensors in arguments and results, which may lie in containers or in the attributes of plain objects."""

from __future__ import annotations

import copy
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ....store.index.columns import Array
from .. import internals, measuring
from ..internals import torch

Tensor = torch.Tensor
_ATOMS = frozenset({int, float, bool, str, type(None), slice, torch.dtype, torch.device, torch.Size})
_NO_DATA = (type, ModuleType, torch.nn.Module, torch.optim.Optimizer, torch.amp.GradScaler, torch.utils.data.Dataset)
_OBJECT_DEPTH = 3
_HOME = "_tfdbg_device"


def mapped(nest: Any, change: Callable[[Any], Any], kind: Any = Tensor, depth: int = _OBJECT_DEPTH) -> Any:
    """With each leaf of that kind changed. Lists and dicts are copied, and objects if anything in them has changed."""
    own: Any = type(nest)
    if own in _ATOMS:
        return nest
    if isinstance(nest, kind):
        return change(nest)
    if own is tuple or own is list:
        return own([mapped(one, change, kind, depth) for one in nest])
    if own is dict:
        return {key: mapped(one, change, kind, depth) for key, one in nest.items()}
    if isinstance(nest, tuple):
        parts = [mapped(one, change, kind, depth) for one in nest]
        return tuple.__new__(own, parts) if hasattr(own, "_make") else own(parts)
    if not (parts_by_key := _parts_of(nest, depth)) or not leaves(nest, kind, depth):
        return nest
    twin = copy.copy(nest)
    for key, one in parts_by_key.items():
        (twin if isinstance(nest, dict | list) else vars(twin))[key] = mapped(one, change, kind, depth - 1)
    return twin


def leaves(nest: Any, kind: Any = Tensor, depth: int = _OBJECT_DEPTH) -> list[Any]:
    own = type(nest)
    if isinstance(nest, kind):
        return [nest]
    if own in _ATOMS:
        return []
    if own is dict or own is list or isinstance(nest, tuple):
        return [leaf for one in (nest.values() if own is dict else nest) for leaf in leaves(one, kind, depth)]
    return [leaf for one in _parts_of(nest, depth).values() for leaf in leaves(one, kind, depth - 1)]


def _parts_of(value: Any, depth: int) -> dict[Any, Any]:
    if isinstance(value, dict | list):
        return dict(value.items() if isinstance(value, dict) else enumerate(value)) if depth > -_OBJECT_DEPTH else {}
    # What can be called, such as a module, is a part of the program. A graph of PyTorch Geometric's is not.
    is_program = callable(value) and not hasattr(type(value), "__getitem__")
    if depth <= 0 or is_program or isinstance(value, _NO_DATA) or hasattr(type(value), "__torch_function__"):
        return {}
    return getattr(value, "__dict__", {})


def copy_of(tensor: Any) -> Any:
    with internals.unseen():  # The program may be recorded too.
        return tensor.detach().clone()


def copy_on_host(tensor: Any) -> Any:
    return copy_of(tensor) if tensor.is_cpu else on_host(tensor)


def on_host(tensor: Any) -> Any:
    """It remembers its device."""
    if tensor.is_cpu:
        return tensor
    setattr(moved := tensor.detach().cpu().requires_grad_(tensor.requires_grad), _HOME, tensor.device)
    return moved


def copy_at_home(tensor: Any) -> Any:
    return tensor.detach().to(getattr(tensor, _HOME, tensor.device), copy=True)


def copied(batch: Any) -> Any:
    """A step may write to its inputs, and the program may fill them again for the next."""

    def copy_leaf(leaf: Any) -> Any:
        return copy_at_home(leaf).requires_grad_(leaf.requires_grad) if isinstance(leaf, Tensor) else leaf.copy()

    return mapped(batch, copy_leaf, (Tensor, np.ndarray))


def size_in_bytes(tensor: Any) -> int:
    dense = internals.dense_part(tensor)
    return 0 if dense is None else int(dense.nbytes)


def to_numpy(value: Any) -> Any:
    if not isinstance(value, Tensor):
        return value
    with internals.unseen():
        if value.layout is torch.sparse_coo:
            value = value.coalesce()
            parts = {"indices": value.indices().T, "values": value.values(), "dense_shape": torch.tensor(value.shape)}
            return {name: to_numpy(one) for name, one in parts.items()}
        if internals.dense_part(value) is not value or value.is_quantized:
            return None
        return measuring.as_array(value.float() if value.is_floating_point() and value.itemsize < 2 else value)


def changed(value: Any, change: Callable[[Array], Array]) -> Any:
    if isinstance(value, np.ndarray):
        return change(value)
    if not isinstance(value, Tensor) or internals.dense_part(value) is not value:
        return value
    array, home = to_numpy(value), getattr(value, _HOME, value.device)
    return (
        value
        if (new := change(array)) is array
        else torch.tensor(new).to(home, value.dtype).requires_grad_(value.requires_grad)
    )
