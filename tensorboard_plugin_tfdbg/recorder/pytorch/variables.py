"""The program's parameters and buffers, and the names that it has for them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, MutableMapping
from typing import Any

from ...store.io.dump_files import printable
from ..core.patches import Patch
from ..core.program_names import named_values
from ..keras.internals import running_loop
from . import internals
from .internals import torch
from .measuring import FLOATS
from .storages import Contents, Variable, contents_of, set_contents, span_of

_variables: MutableMapping[Any, Variable] = internals.by_identity()
_paths: MutableMapping[Any, tuple[str, str]] = internals.by_identity()
unannounced: dict[int, str] = {}  # Names that no event has carried yet, by handle id.


def variable_of(tensor: Any) -> Variable | None:
    """From now on the tensor is one, unless it holds no floats in plain memory."""
    if tensor.dtype not in FLOATS or internals.dense_part(tensor) is not tensor:
        return None
    variable = _variables.get(tensor)
    if variable is None:
        variable = _variables[tensor] = Variable(weakref.ref(tensor), (0, 0))
    contents = contents_of(tensor)
    if contents is None or variable not in contents.variables:  # It is new, or `.to` has given it other memory.
        variable.span, variable.value = span_of(tensor), None
        variable.made_from = contents.whole if contents and contents.is_bad_data else None
        others = [one for one in contents.variables if one.tensor() is not None] if contents else []
        set_contents(tensor, Contents(variables=[*others, variable], is_derived=True))
    return variable


def is_known(tensor: Any) -> bool:
    return tensor in _variables


def note_optimized(tensors: list[Any]) -> None:
    for variable in filter(None, map(variable_of, tensors)):
        variable.is_optimized = True


def names_of_variables() -> dict[int, str]:
    """By handle id. One that no module holds has the name of a Python variable, or none."""
    for name, value in named_values():
        if isinstance(value, torch.Tensor) and (variable := _variables.get(value)):
            _name(variable, name)
        elif isinstance(value, torch.nn.Module) and value not in _paths:
            name_model(value, name)
    return {variable.handle.id: variable.name for variable in list(_variables.values()) if variable.name}


def metric_variables() -> dict[int, str]:
    """Those of Keras's metrics, with the name of each one's metric."""
    loop = running_loop()
    found = ((metric, one._value) for metric in getattr(loop and loop.model, "metrics", ()) for one in metric.variables)
    named = ((variable_of(tensor), str(metric.name)) for metric, tensor in found)
    return {variable.handle.id: name for variable, name in named if variable}


def path_of(module: Any, outer: list[Any]) -> tuple[str, str]:
    """The name of its model, and its own path in that. `outer` are the modules that call it, the outermost first."""
    if module not in _paths:
        holders = [value for name, value in named_values() if name == "self" and isinstance(value, torch.nn.Module)]
        for root in (*reversed(holders), *outer, module):
            if module not in _paths and any(one is module for one in root.modules()):
                name_model(root, next((name for name, one in named_values() if one is root and name != "self"), None))
    return _paths[module]


def name_model(root: Any, variable_name: str | None) -> None:
    """A module that stands alone goes by the program's name for it. So do those that another model has already."""
    inner = getattr(root, "_orig_mod", None) or (root.module if "DataParallel" in type(root).__name__ else root)
    is_keras = hasattr(inner, "trainable_weights")
    model = printable(str(inner.name) if is_keras else type(inner).__name__)
    modules = dict(inner.named_modules())
    taken = {path for own, path in _paths.values()}
    is_ambiguous = len(modules) == 1 or not taken.isdisjoint(filter(None, modules))
    prefix = (variable_name or model) if is_ambiguous else ""
    _paths.setdefault(root, (model, prefix))
    name_keras_variables(inner.variables if is_keras else ())
    for own_path, module in modules.items():
        path = printable(".".join(filter(None, (prefix, own_path))))
        _paths.setdefault(module, (model, path))
        for name, tensor in (*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)):
            if not torch.nn.parameter.is_lazy(tensor) and (variable := variable_of(tensor)):
                _name(variable, f"{path}.{name}".lstrip("."))
                variable.layer = variable.layer or (None if is_keras else path or name)


def name_keras_variables(weights: Iterable[Any]) -> None:
    for weight in weights:
        if isinstance(weight._value, torch.Tensor) and (variable := variable_of(weight._value)):
            _name(variable, weight.path)


def _name(variable: Variable, name: str) -> None:
    if variable.name is None:
        variable.name = unannounced[variable.handle.id] = printable(name)


def _swap(original: Callable[..., None], *tensors: Any) -> None:
    """PyTorch refuses to swap a tensor that has a weak reference."""
    for tensor in tensors:
        if (variable := _variables.pop(tensor, None)) is not None:
            variable.tensor = lambda: None
    original(*tensors)


Patch(torch.utils, "swap_tensors", _swap).apply()
