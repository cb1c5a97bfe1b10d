"""The private APIs of PyTorch that only the guard relies on."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ..internals import torch

try:
    from torch._C import _len_torch_function_stack, _pop_torch_function_stack, _push_on_torch_function_stack
    from torch._C._dynamo import eval_frame
    from torch.autograd.function import _SingleLevelFunction as FunctionBase
    from torch.utils.data._utils import worker
    from torch.utils.data.dataloader import _BaseDataLoaderIter as LoaderIterator

    is_transforming, jit_tracer = torch._C._are_functorch_transforms_active, torch._C._get_tracing_state
    _PASSED_OVER = eval_frame._FrameExecStrategy(eval_frame._FrameAction.SKIP, eval_frame._FrameAction.DEFAULT)
except (ImportError, AttributeError) as error:
    raise ImportError(f"The guard does not support PyTorch {torch.__version__}: {error}.") from error

LOADER_WORKER = worker, "_worker_loop"
SCALER_TENSORS = ("_scale", "_growth_tracker")
# Methods that give a module's tensors other values, or other dtypes and devices.
MODULE_SETTERS = ("load_state_dict", "_apply")
PREPARE_STEP = "_patch_step_function"  # Every optimizer calls it as it is made or unpickled.
__all__ = ["FunctionBase", "LoaderIterator"]


def pass_over(function: Any) -> None:
    """Dynamo does not compile its frame, but does those of what it calls."""
    eval_frame.set_code_exec_strategy(function.__code__, _PASSED_OVER)


def push_mode(mode: Any, depth: int = 0) -> None:
    """Beneath so many others."""
    above = [_pop_torch_function_stack() for _ in range(min(depth, _len_torch_function_stack()))] if depth else ()
    _push_on_torch_function_stack(mode)
    for other in reversed(above):
        _push_on_torch_function_stack(other)


def remove_mode(mode: Any) -> int | None:
    """Gives its depth. None if it was not on this thread's stack."""
    above, is_found = [], False
    while _len_torch_function_stack() and not (is_found := (top := _pop_torch_function_stack()) is mode):
        above.append(top)
    for other in reversed(above):
        _push_on_torch_function_stack(other)
    return len(above) if is_found else None


def base_of(tensor: Any) -> Any:
    return tensor._base


def buffers_of(module: Any) -> dict[str, Any]:
    return module._buffers  # type: ignore[no-any-return]


def parameters_of(module: Any) -> dict[str, Any]:
    return module._parameters  # type: ignore[no-any-return]


def norms(tensors: list[Any], dtype: Any = None) -> list[Any]:
    return list(torch._foreach_norm(tensors, 2, dtype))


def forget_checks(scaler: Any) -> None:
    """Of a step that never came to its `update`."""
    getattr(scaler, "_per_optimizer_states", {}).clear()


def tensors_of_keras(variables: Iterable[Any]) -> list[Any]:
    return [one._value for one in variables if isinstance(one._value, torch.Tensor)]


def is_compiled(function: Any) -> bool:
    return hasattr(function, "_torchdynamo_orig_callable") and not getattr(function, "_torchdynamo_disable", False)


def is_compiled_graph(autograd_function: Any) -> bool:
    return getattr(autograd_function, "__name__", None) == "CompiledFunction"


def default_store() -> Any:
    return torch.distributed.distributed_c10d._get_default_store()


@contextlib.contextmanager
def uncompiled() -> Iterator[None]:
    if "torch._dynamo" not in sys.modules:  # To import it takes seconds.
        yield
        return
    with torch.compiler.set_stance("force_eager"):
        yield
