"""What Keras, Flax and Optax know of a step that its jaxpr does not: names, and the learning rate."""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import re
import sys
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import jax

from ...dialects.code_owners import Owner
from ...store.index.stacks import OPTIMIZER_FRAME
from ...store.io.dump_files import printable
from ...writing.descriptions import Frame
from ..core.call_sites import place_of, running_frames
from ..core.library_folders import owner_of_file
from ..core.patches import Patch
from ..keras.internals import BATCH_PARTS
from .identities import new_id
from .tracing.bodies import Node

_KERAS_STATE = ("trainable_variables", "non_trainable_variables", "optimizer_variables", "metrics_variables")
_KERAS_STEPS = ("train_step", "test_step", "predict_step", "multi_step_scan")
_handle_ids: dict[int, int] = {}  # By the id of a Keras variable.
variable_names: dict[int, str] = {}  # Of Keras's variables.
metric_names: dict[int, str] = {}


class Rate(NamedTuple):
    value: float | Callable[[int], Any]  # A schedule takes the optimizer's count.
    default: float | None = None
    handle_id: int | None = None
    line: Frame | None = None


# Keras.


def handle_id_of(variable: Any) -> int:
    if id(variable) not in _handle_ids:
        handle_id = _handle_ids[id(variable)] = new_id()
        variable_names[handle_id] = printable(str(variable.path))
        weakref.finalize(variable, _forget, id(variable))
    return _handle_ids[id(variable)]


def _forget(key: int) -> None:
    handle_id = _handle_ids.pop(key)
    for table in (variable_names, metric_names):
        table.pop(handle_id, None)


def keras_variables(model: Any, function: str, names: Sequence[str]) -> list[Any] | None:
    """If it is one of the model's steps, the variables that its first arguments stand for."""
    if model is None or function not in _KERAS_STEPS:
        return None
    groups = {name.split("/")[1] for name in names if name.startswith("state/")}
    count = sum(name.startswith("state/") for name in names)
    own, optimizer = [*model.trainable_variables, *model.non_trainable_variables], getattr(model, "optimizer", None)
    for metric in model.metrics:
        for part in getattr(metric, "metrics", None) or [metric]:
            metric_names.update(dict.fromkeys(map(handle_id_of, part.variables), str(part.name)))
    in_training = [*own, *(optimizer.variables if optimizer else ()), *model.metrics_variables]
    choices = (in_training,) if "3" in groups else ([*own, *model.metrics_variables], own, in_training)
    return next((one for one in choices if len(one) == count), None)


def keras_batch_name(name: str) -> str:
    """From "data/0/price" to "x/price"."""
    _, part, *rest = f"{name}/".split("/")
    is_part = part.isdecimal() and int(part) < len(BATCH_PARTS)
    return "/".join(filter(None, [BATCH_PARTS[int(part)], *rest] if is_part else [BATCH_PARTS[0], part, *rest]))


def keras_rate(model: Any, arguments: dict[int, Any]) -> Rate | None:
    """`arguments` go by the ids of their variables."""
    optimizer = getattr(model.optimizer, "inner_optimizer", model.optimizer)
    rate = getattr(optimizer, "_learning_rate", None)
    default = getattr(inspect.signature(type(optimizer)).parameters.get("learning_rate"), "default", None)
    default = default if isinstance(default, float) else None
    if (handle_id := _handle_ids.get(id(rate))) in arguments:
        return Rate(float(arguments[handle_id]), default, handle_id)
    # A schedule of the program's own is not called, since it may keep a count or write a variable.
    return Rate(rate, default) if type(rate).__module__.startswith("keras.") and callable(rate) else None


def keras_loss_sums(model: Any) -> set[int]:
    return set(map(handle_id_of, getattr(getattr(model, "_loss_tracker", None), "variables", ())))


def hand_back_state(model: Any, arrays: Sequence[Any]) -> None:
    """Before an error leaves its loop. The state that it knows of has been donated."""
    optimizer = getattr(model, "optimizer", None)
    groups = [
        model.trainable_variables,
        model.non_trainable_variables,
        getattr(optimizer, "variables", []),
        model.metrics_variables,
    ]
    if sum(map(len, groups)) != len(arrays):
        groups[2] = []
    rest = iter(arrays)
    model._jax_state = {name: [next(rest) for _ in group] for name, group in zip(_KERAS_STATE, groups, strict=True)}
    model._jax_state_synced = False
    model.state_sync()


@contextlib.contextmanager
def holding(model: Any, arrays: Sequence[Any]) -> Iterator[None]:
    """Its variables hold those, though its loop goes on with the state that the step returns."""
    try:
        hand_back_state(model, arrays)
        yield
    finally:
        model._jax_state_synced = False


def assignment_patch(module: ModuleType, on_assign: Callable[[int, Any], None]) -> Patch:
    """It tells of what a program or a callback assigns, but not of what a loop hands back to its model."""

    def assign(original: Callable[..., Any], variable: Any, value: Any) -> Any:
        result = original(variable, value)
        if not module.in_stateless_scope() and sys._getframe(2).f_code.co_name != "state_sync":
            on_assign(handle_id_of(variable), variable._value)
        return result

    return Patch(module.Variable, "assign", assign)


# Flax NNX.


def nnx_names(arguments: Sequence[Any]) -> dict[int, str]:
    """`nnx.jit` hands on a module's arrays as a flat list. The module itself is in the frame that did so."""
    nnx: Any = sys.modules.get("flax.nnx")
    paths = defaultdict[int, deque[str]](deque)
    for name, module in _nnx_arguments() if nnx else ():
        for path, variable in nnx.to_flat_state(nnx.state(module)) if isinstance(module, nnx.Pytree) else ():
            for leaf in jax.tree.leaves(variable):
                paths[id(leaf)].append("/".join(map(str, (name, *path))))
    return {place: paths[id(one)].popleft() for place, one in enumerate(arguments) if paths[id(one)]}


def _nnx_arguments() -> Iterator[tuple[str, Any]]:
    for frame in running_frames(sys._getframe(1)):
        if frame.f_code.co_name == "__call__" and re.search(
            r"nnx.transforms.compilation\.py$", frame.f_code.co_filename
        ):
            given = frame.f_locals
            with contextlib.suppress(KeyError, TypeError, ValueError):
                yield from inspect.signature(given["self"]).bind(*given["args"], **given["kwargs"]).arguments.items()
            return


# Optax.

_rates = deque[Rate](maxlen=64)


def optimizer_patch(module: ModuleType) -> Patch:
    """Every optimizer of Optax's makes this transformation, with the rate that it was given."""
    return Patch(module, "scale_by_learning_rate", _note_optimizer)


def _note_optimizer(original: Callable[..., Any], learning_rate: Any = None, **options: Any) -> Any:
    frames = running_frames(sys._getframe(2))
    own = next((frame for frame in frames if owner_of_file(frame.f_code.co_filename) != Owner.FRAMEWORK), None)
    is_known = isinstance(learning_rate, int | float) or getattr(learning_rate, "__module__", "").startswith("optax.")
    if own is not None and not any(frame.f_code.co_name in ("update_fn", "init_fn") for frame in frames):
        name, (file, line, _) = frames[0].f_code.co_name, place_of(own)
        # Optax has no defaults. These are the usual ones.
        default = 1e-2 if name == "sgd" else 1e-3 if re.search("adam|rmsprop|lamb", name) else None
        _rates.append(
            Rate(learning_rate if is_known else math.nan, default, line=(file, line, f"{OPTIMIZER_FRAME}{name}>"))
        )
    return original(learning_rate, **options)


@functools.cache
def _scaling_lines() -> dict[str, tuple[str, range]]:
    module, found = sys.modules["optax._src.transform"], {}
    for name in ("scale", "scale_by_schedule"):
        lines, first = inspect.getsourcelines(getattr(module, name))
        found[name] = module.__file__ or "", range(first, first + len(lines))
    return found


def _scaling_in(frames: Sequence[Frame]) -> str | None:
    spans = _scaling_lines().items() if _rates else ()
    return next((name for name, (path, lines) in spans for one in frames if one[0] == path and one[1] in lines), None)


def optax_rate(node: Node) -> Rate | None:
    """If the node multiplies an update by a rate, that of the optimizer that was most likely meant."""
    if node.type != "mul" or not node.in_optimizer or (scaling := _scaling_in(node.source.frames)) is None:
        return None
    factors = [-one.number for one in node.inputs if one.number is not None]
    for rate in list(_rates)[::-1]:
        if callable(rate.value) or math.isnan(rate.value):
            if scaling == "scale_by_schedule":
                return rate
        elif any(math.isclose(one, rate.value, rel_tol=1e-2) for one in factors):
            return rate
    return None


def optax_line(frames: Sequence[Frame]) -> Frame | None:
    """Likewise for an eager op, if the program has made only one."""
    return _rates[-1].line if len({one.line for one in _rates}) == 1 and _scaling_in(frames) else None
