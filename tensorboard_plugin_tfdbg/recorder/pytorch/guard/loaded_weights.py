"""Notes the line that loads weights into a model, so that a replay can blame it for NaN among them."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ...core.import_hook import when_imported
from ...core.patches import Patch
from ...guard.journal import note_assignment
from .. import call_sites, internals, variables
from ..internals import torch


def watch() -> None:
    Patch(torch.nn.Module, "load_state_dict", _load).apply()
    when_imported("keras.src.layers.layer", functools.partial(_patch_keras, "Layer", "set_weights"))
    when_imported("keras.src.models.model", functools.partial(_patch_keras, "Model", "load_weights"))


def _patch_keras(kind: str, method: str, module: ModuleType) -> None:
    if issubclass(owner := getattr(module, kind), torch.nn.Module):
        Patch(owner, method, _load).apply()


def _load(original: Callable[..., Any], model: Any, *args: Any, **kwargs: Any) -> Any:
    with internals.unseen():
        before = {id(tensor): internals.version_of(tensor) for tensor in _tensors_of(model)}
    result, code = original(model, *args, **kwargs), inspect.unwrap(original).__code__
    site = call_sites.describe(
        (*call_sites.current_site().frames, (code.co_filename, code.co_firstlineno, code.co_name))
    )
    with internals.unseen():
        for tensor in _tensors_of(model):
            if before.get(id(tensor)) != internals.version_of(tensor) and (variable := variables.variable_of(tensor)):
                note_assignment(variable.handle.id, site)
    return result


def _tensors_of(model: Any) -> list[Any]:
    return [one for one in (*model.parameters(), *model.buffers()) if not torch.nn.parameter.is_lazy(one)]
