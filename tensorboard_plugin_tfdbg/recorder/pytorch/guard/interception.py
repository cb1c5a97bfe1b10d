"""Shows a guard the calls at the top level of the program: those of modules, optimizers and compiled functions, which
are opaque, and the ops between them. Inside an opaque call no op is seen, so none is slowed down."""

from __future__ import annotations

import contextlib
import enum
import functools
import gc
import os
import threading
import types
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...core import blind_spots
from ...guard.errors import NonFiniteError
from .. import internals
from ..internals import torch
from . import loaded_weights, private_apis
from .private_apis import FunctionBase, LoaderIterator

is_dynamo_compiling = torch.compiler.is_dynamo_compiling


class Kind(enum.Enum):
    MODULE = enum.auto()
    FUNCTION = enum.auto()  # An autograd function, or one of TorchScript's.
    COMPILED = enum.auto()
    UPDATE = enum.auto()
    ZERO_GRAD = enum.auto()
    CLIP = enum.auto()
    SCALER = enum.auto()
    SETTER = enum.auto()  # It gives the variables other values.
    UNSEEN = enum.auto()  # What it returns is data.


class Follower:
    def on_op(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def on_call(self, kind: Kind, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def on_inner_call(self, kind: Kind, subject: Any) -> None:
        """Within an opaque one."""

    def on_new_optimizer(self) -> None:
        """At the top level."""


class _Thread(threading.local):
    follower: Follower | None = None
    is_at_top = False


class _Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if is_dynamo_compiling() or not _thread.is_at_top:
            return function(*args, **(kwargs or {}))
        return _op(function, args, kwargs or {})


_thread, _mode = _Thread(), _Mode()
optimizers: weakref.WeakSet[Any] = weakref.WeakSet()
schedulers: weakref.WeakSet[Any] = weakref.WeakSet()
on_unfollowed_update: list[Callable[[], None]] = []


def follower() -> Follower | None:
    return _thread.follower


def follow(new: Follower | None, *, at_top: bool) -> tuple[Follower | None, bool]:
    """In this thread. Gives what held before."""
    before = _thread.follower, _thread.is_at_top
    if at_top != _thread.is_at_top:
        private_apis.push_mode(_mode) if at_top else private_apis.remove_mode(_mode)
    _thread.follower, _thread.is_at_top = new, at_top
    return before


@contextlib.contextmanager
def following(new: Follower | None, *, at_top: bool = False) -> Iterator[None]:
    before, was_at_top = follow(new, at_top=at_top)
    try:
        yield
    finally:
        if _thread.follower is new:
            follow(before, at_top=was_at_top)


def _is_tracing() -> bool:
    return bool(torch.compiler.is_compiling() or private_apis.is_transforming() or private_apis.jit_tracer())


def _op(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """PyTorch has taken the mode off its stack, and will put it back."""
    own, _thread.is_at_top = _thread.follower, False
    try:
        return function(*args, **kwargs) if own is None or _is_tracing() else own.on_op(function, args, kwargs)
    finally:
        _thread.is_at_top = True


def _call(kind: Kind, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    own = _thread.follower
    if own is None or _is_tracing() or _is_transparent(kind, args):
        return function(*args, **kwargs)
    depth, _thread.is_at_top = private_apis.remove_mode(_mode), False
    try:
        return own.on_call(kind, function, args, kwargs)
    except NonFiniteError as error:  # Its message is what matters.
        raise error.with_traceback(None) from None
    finally:
        if _thread.follower is own:
            _thread.is_at_top = True
            if depth is not None:
                private_apis.push_mode(_mode, depth)


def _is_transparent(kind: Kind, args: Sequence[Any]) -> bool:
    """Under DDP, Lightning calls its `training_step` by swapping the module's `forward` for one call."""
    if kind is Kind.MODULE:
        is_parallel = isinstance(args[0], torch.nn.parallel.DistributedDataParallel)
        module = args[0].module if is_parallel else args[0]
        return "forward" in vars(module) and hasattr(type(module), "training_step")
    return kind is Kind.SCALER and not args[0].is_enabled()


def _inner_call(kind: Kind, args: Sequence[Any]) -> None:
    if (own := _thread.follower) is not None:
        own.on_inner_call(kind, args[0] if args else None)
    elif kind is Kind.UPDATE:
        for tell in on_unfollowed_update:
            tell()


def opaque(kind: Kind, original: Any) -> Any:
    @functools.wraps(original)
    def intercepted(*args: Any, **kwargs: Any) -> Any:
        if not is_dynamo_compiling():
            if _thread.is_at_top:
                return _call(kind, original, args, kwargs)
            _inner_call(kind, args)
        return original(*args, **kwargs)

    intercepted._tfdbg_function = intercepted  # type: ignore[attr-defined]
    return intercepted


def _intercept(kind: Kind, owner: Any, *names: str) -> None:
    for name in names:
        original = getattr(owner, name)
        if getattr(original, "_tfdbg_function", None) is not original:
            setattr(owner, name, opaque(kind, original))


def _note_optimizer(optimizer: Any) -> None:
    """A scheduler gives it a `step` of its own, which calls the one that its class had then."""
    optimizers.add(optimizer)
    _intercept(Kind.UPDATE, type(optimizer), "step")
    _intercept(Kind.ZERO_GRAD, type(optimizer), "zero_grad")
    if isinstance(own := vars(optimizer).get("step"), types.FunctionType):
        optimizer.step = functools.wraps(own)(functools.partial(_ignoring_self(own), optimizer))


def _ignoring_self(step: Callable[..., Any]) -> Any:
    return opaque(Kind.UPDATE, lambda _, *args, **kwargs: step(*args, **kwargs))


def live_objects(kinds: Any) -> list[Any]:
    return [one for one in gc.get_objects() if issubclass(type(one), kinds)]


@functools.cache
def install() -> None:
    """For good. In a thread that nobody follows, each call is only passed on."""
    blind_spots.followed.add("torch")
    module, utils, scheduler = torch.nn.Module, torch.nn.utils, torch.optim.lr_scheduler.LRScheduler
    loaded_weights.watch()
    _intercept(Kind.MODULE, module, "__call__")
    _intercept(Kind.ZERO_GRAD, module, "zero_grad")
    _intercept(Kind.SETTER, module, *private_apis.MODULE_SETTERS)
    _intercept(Kind.SETTER, torch.optim.Optimizer, "load_state_dict")
    _intercept(Kind.UNSEEN, module, "state_dict")
    _intercept(Kind.UNSEEN, LoaderIterator, "__next__")
    _intercept(Kind.UNSEEN, *private_apis.LOADER_WORKER)
    _intercept(Kind.SCALER, torch.amp.GradScaler, "scale", "unscale_", "step", "update")
    _intercept(Kind.CLIP, utils, "clip_grad_norm_", "clip_grad_value_")
    _intercept(Kind.FUNCTION, torch.jit.ScriptFunction, "__call__")
    FunctionBase.apply = classmethod(opaque(Kind.FUNCTION, _apply))
    prepare, compile_, initialize = (
        getattr(torch.optim.Optimizer, private_apis.PREPARE_STEP),
        torch.compile,
        scheduler.__init__,
    )

    def prepare_step(optimizer: Any) -> None:
        prepare(optimizer)
        if optimizer not in optimizers:
            _note_optimizer(optimizer)
            if _thread.follower is not None and _thread.is_at_top:
                with following(own := _thread.follower):
                    own.on_new_optimizer()

    @functools.wraps(compile_)
    def compile(*args: Any, **kwargs: Any) -> Any:
        compiled = compile_(*args, **kwargs)
        is_function = (
            isinstance(compiled, types.FunctionType) and (args[0] if args else kwargs.get("model")) is not None
        )
        return opaque(Kind.COMPILED, compiled) if is_function else compiled

    @functools.wraps(initialize)
    def initialize_scheduler(own: Any, *args: Any, **kwargs: Any) -> None:
        initialize(own, *args, **kwargs)
        schedulers.add(own)

    setattr(torch.optim.Optimizer, private_apis.PREPARE_STEP, prepare_step)
    torch.compile, scheduler.__init__ = compile, initialize_scheduler
    for one in live_objects((torch.optim.Optimizer, scheduler)):
        if isinstance(one, scheduler):
            schedulers.add(one)
        elif "param_groups" in vars(one):  # Or it only wraps another, as those of Lightning and Accelerate do.
            _note_optimizer(one)
    _intercept_compiled_functions()


def _intercept_compiled_functions() -> None:
    """Those from before, where a Python module, a class or a model has them by name."""
    if compiled := set(filter(private_apis.is_compiled, live_objects(types.FunctionType))):
        for owner in live_objects((types.ModuleType, type, torch.nn.Module)):
            for name, value in list(vars(owner).items()):
                if type(value) is types.FunctionType and value in compiled and name != "forward":
                    _intercept(Kind.COMPILED, owner, name)


def _apply(kind: Any, *args: Any, **kwargs: Any) -> Any:
    """Beneath `Function.apply`, which Dynamo must find as it is, and which a program may have taken hold of."""
    return super(FunctionBase, kind).apply(*args, **kwargs)


def _forget_all() -> None:
    """A forked process must not write to its parent's files."""
    follow(None, at_top=False)
    on_unfollowed_update.clear()


internals.never_compile(_op, _call, _inner_call)
private_apis.pass_over(opaque(Kind.UNSEEN, print))
private_apis.pass_over(_Mode.__torch_function__)
private_apis.pass_over(_apply)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
