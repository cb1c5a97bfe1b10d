"""Every private API of PyTorch that the recorder relies on."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import torch

from ..core.import_hook import when_imported
from ..core.patches import Patch

OLDEST_VERSION = (2, 9)


def _unsupported(reason: object) -> ImportError:
    oldest = ".".join(map(str, OLDEST_VERSION))
    return ImportError(
        f"The recorder does not support PyTorch {torch.__version__}: {reason}. It needs {oldest} or later."
    )


if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < OLDEST_VERSION:
    raise _unsupported("it is too old")
try:
    from torch._C._dynamo import eval_frame
    from torch.autograd.function import BackwardCFunction
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils.weak import WeakIdKeyDictionary

    # During the backward pass, the node that runs. Its number is the one that `next_node_number` gave last
    # before its forward op returned, less 1.
    running_node: Callable[[], Any] = torch._C._current_autograd_node
    next_node_number: Callable[[], int] = torch._C._autograd._get_sequence_nr
    MODULE_CALL: CodeType = torch.nn.Module._call_impl.__code__
    OP_CALL: CodeType = torch._ops.OpOverload.__call__.__code__  # By which one dispatch mode hands on to the next.
    _NEVER_COMPILED = eval_frame._FrameExecStrategy(eval_frame._FrameAction.SKIP, eval_frame._FrameAction.SKIP)
    _BACKWARD = torch.autograd.graph._engine_run_backward.__code__
    BACKWARD_FRAME = _BACKWARD.co_filename, _BACKWARD.co_firstlineno, _BACKWARD.co_name
    _REQUIRED = (torch.autograd._engine_run_backward, TorchDispatchMode.ignore_compile_internals)
except (ImportError, AttributeError) as error:
    raise _unsupported(error) from error

_PLAIN = (torch.Tensor, torch.nn.Parameter)
__all__ = ["torch"]


def by_identity() -> Any:
    """A mapping that keeps no key alive. Tensors compare by their elements, and a module may have no hash."""
    return WeakIdKeyDictionary()


def never_compile(*functions: Callable[..., Any]) -> None:
    """Nor what they call. Dynamo looks at every frame that starts within a compiled function."""
    for function in functions:
        eval_frame.set_code_exec_strategy(function.__code__, _NEVER_COMPILED)


def dispatch_mode(handle: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]) -> Any:
    """A mode that gives each op to `handle(op, args, kwargs)`, and lets `torch.compile` work as it does without."""

    class Mode(TorchDispatchMode):  # type: ignore[misc]
        supports_higher_order_operators = True

        @classmethod
        def ignore_compile_internals(cls) -> bool:
            return True

        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            return False  # Or it would be imported, which takes seconds. `never_compile` does the same for less.

        def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            return handle(op, args, kwargs or {})

    never_compile(Mode.__torch_dispatch__)
    return Mode()


def is_active(mode: Any) -> bool:
    """In this thread."""
    return any(torch._C._get_dispatch_stack_at(place) is mode for place in range(torch._C._len_torch_dispatch_stack()))


def leave(mode: Any) -> bool:
    """False if it must stay, since another lies above it, or this is not its thread."""
    depth = torch._C._len_torch_dispatch_stack()
    if is_on_top := depth > 0 and torch._C._get_dispatch_stack_at(depth - 1) is mode:
        mode.__exit__(None, None, None)
    return is_on_top


@contextlib.contextmanager
def unseen() -> Iterator[None]:
    """For ops of our own, which no mode may see and autograd must not record."""
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction(), torch.no_grad():
        yield


def node_number(node: Any) -> int:
    return node._sequence_nr()  # type: ignore[no-any-return]


def is_python_node(node: Any) -> bool:
    return isinstance(node, BackwardCFunction)


def is_compiled_node(node: Any) -> bool:
    return type(node).__name__ == "CompiledFunctionBackward"


def schema_of(op: Any) -> Any:
    """None for an op that runs a graph, such as `torch.cond`."""
    return getattr(op, "_schema", None)


def version_of(tensor: Any) -> int:
    """It rises with each write, but for one through `.data`."""
    return 0 if tensor.is_inference() else tensor._version


def dense_part(tensor: Any) -> Any:
    """The tensor whose memory holds its elements. None if there is no such thing, or its ops are another's to run."""
    if type(tensor) not in _PLAIN and torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python):
        return None
    if tensor.layout is torch.sparse_coo:
        return tensor._values()
    is_plain = tensor.layout is torch.strided and not (tensor.is_meta or tensor.is_nested or tensor._is_zerotensor())
    return tensor if is_plain else None


def is_sharded(weight: Any) -> bool:
    """Its memory comes and goes, or is another's to manage, so its values cannot be followed."""
    is_flattened = hasattr(weight, "_fsdp_flattened") or hasattr(weight, "_is_flat_param")
    return is_flattened or (weight.requires_grad and type(weight) not in _PLAIN and dense_part(weight) is None)


def backward_patch(on_backward: Callable[[Callable[[], Any], Any, bool], Any]) -> Patch:
    """`on_backward(run, roots, accumulates)`. The last is false for `torch.autograd.grad`."""

    def run_backward(original: Callable[..., Any], roots: Any, *args: Any, **kwargs: Any) -> Any:
        return on_backward(lambda: original(roots, *args, **kwargs), roots, kwargs.get("accumulate_grad", False))

    never_compile(run_backward)
    return Patch(torch.autograd, "_engine_run_backward", run_backward)


def wrap_compiled_graphs(wrap: Callable[[Any, Callable[..., Any]], Callable[..., Any]]) -> None:
    """`wrap(graph, compiled)` gives what runs in place of each graph that Dynamo compiles from now on."""

    def compile_graph(original: Callable[..., Any], output: Any, graph: Any, *args: Any, **kwargs: Any) -> Any:
        compiled = original(output, graph, *args, **kwargs)
        return compiled if output.export else wrap(graph, compiled)

    def patch(module: Any) -> None:
        if hasattr(module.OutputGraph, "call_user_compiler"):
            Patch(module.OutputGraph, "call_user_compiler", compile_graph).apply()

    when_imported("torch._dynamo.output_graph", patch)
