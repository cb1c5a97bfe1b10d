"""The line that made each Keras layer, optimizer and compiled loss. It stands for the ops that Keras runs in them."""

from __future__ import annotations

import enum
import functools
import os
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from types import FrameType, ModuleType
from typing import Any

from ...dialects.code_owners import Owner
from ...dialects.keras_frames import is_keras_optimizer_code
from ...store.index.stacks import COMPILE_FRAME, LAYER_FRAME, OPTIMIZER_FRAME
from ...store.io.dump_files import printable
from ...writing.descriptions import Frame
from ..core.call_sites import place_of, running_frames
from ..core.import_hook import when_imported
from ..core.library_folders import owner_of_file
from ..core.notebook_cells import without_timing
from ..core.patches import Patch
from ..core.training.faults import contained
from . import internals as keras_internals

_CALLS = ("__call__", "stateless_call")  # Of a layer. On JAX, a model's steps use the second.
_CONSTRUCTORS = {
    module: (classes, method, label)
    for label, constructors in (
        (LAYER_FRAME, keras_internals.LAYER_CONSTRUCTORS),
        (OPTIMIZER_FRAME, keras_internals.OPTIMIZER_CONSTRUCTORS),
        (COMPILE_FRAME, keras_internals.COMPILE_CONSTRUCTORS),
    )
    for module, (classes, method) in constructors.items()
}


class _Role(enum.Enum):
    """Of a source file, in finding the line for an op."""

    USER = enum.auto()
    PACKAGE = enum.auto()
    LAYER = enum.auto()
    OPTIMIZER_OR_COMPILED = enum.auto()
    OTHER = enum.auto()


_made_at: dict[int, Frame] = {}  # By the id of a Keras object, whose own attributes are tracked and saved.
_roles: dict[str, _Role] = {}
_patches: list[Patch] = []
_awaited: set[str] = set()
_watchers: set[str] = set()


def watch_layers(watcher: str, watching: bool) -> None:
    """And optimizers, and what `compile` makes, for as long as the recorder of any framework wants it."""
    _watchers.add(watcher) if watching else _watchers.discard(watcher)
    _apply_patches()


def _apply_patches() -> None:
    watching = bool(_watchers)
    for patch in _patches:
        patch.apply() if watching else patch.undo()
    for name in set(_CONSTRUCTORS) - _awaited if watching else ():
        _awaited.add(name)
        when_imported(name, _patch_constructors)


def _patch_constructors(module: ModuleType) -> None:
    classes, method, label = _CONSTRUCTORS[module.__name__]
    for kind in (getattr(module, name, None) for name in classes.split()):
        if kind is not None and hasattr(kind, method):
            _patches.append(Patch(kind, method, functools.partial(_note_construction, label)))
    _apply_patches()


def _note_construction(label: str, original: Callable[..., Any], made: Any, *args: Any, **kwargs: Any) -> Any:
    result = original(made, *args, **kwargs)
    frames = running_frames(sys._getframe(1))
    frame = _creator_of_layer(made, frames) if label == LAYER_FRAME else _creator_of(made, frames)
    if frame is not None and id(made) not in _made_at:
        weakref.finalize(made, _made_at.pop, id(made), None)
        file, line, _ = without_timing(map(place_of, reversed(running_frames(frame))))[-1]
        _made_at[id(made)] = (file, line, f"{label}{getattr(made, 'name', None) or type(made).__name__}>")
    return result


def _creator_of_layer(layer: Any, frames: Sequence[FrameType]) -> FrameType | None:
    for frame in frames:
        creator = frame.f_locals.get("self", layer)
        if _is_the_programs(frame) and not (frame.f_code.co_name == "__init__" and creator is layer):
            return frame
        if creator is not layer:
            return None  # Another layer made it, and has the line.
    return None


def _creator_of(made: Any, frames: Sequence[FrameType]) -> FrameType | None:
    """A subclass's `__init__`, or a model's own `compile`, only hands on what its caller chose."""
    callers = [
        frame
        for frame in frames
        if _is_the_programs(frame)
        and frame.f_locals.get("self") is not made
        and not (frame.f_code.co_name == "compile" and "self" in frame.f_locals)
    ]
    return min(callers, key=lambda frame: _role_of(frame) is not _Role.USER, default=None)


def layer_line(frames: Iterable[FrameType]) -> Frame | None:
    """The line that made the layer, optimizer or compiled loss that runs, if none of the user's own says more.

    One that calls a layer directly does. So does one inside it.
    """
    found: list[tuple[Frame, bool]] = []  # With whether a package's own line would say more.
    outermost_layer, in_package = None, False
    for frame in frames if _made_at else ():
        role = _roles.get(frame.f_code.co_filename) or _role_of(frame)
        if role is _Role.OTHER:
            continue
        if role is _Role.USER:
            found = [one for one in found if one[0] is not outermost_layer]
            break
        if role is _Role.PACKAGE:
            in_package = True
        elif role is _Role.OPTIMIZER_OR_COMPILED or frame.f_code.co_name in _CALLS:
            line = _made_at.get(id(frame.f_locals.get("self")))
            if role is _Role.LAYER:
                outermost_layer = line
            if line is not None:
                found.append((line, in_package))
                if (role is not _Role.LAYER or len(found) > 1) and owner_of_file(found[0][0][0]) == Owner.USER:
                    return found[0][0]
    users = (line for line, _ in found if owner_of_file(line[0]) == Owner.USER)
    return next(users, None) or next((line for line, is_outdone in found if not is_outdone), None)


@contained
def layer_name(frames: Iterable[FrameType]) -> str | None:
    """That of the layer that runs, after those around it. An outermost model with no name of its own is left out."""
    layers = [
        frame.f_locals.get("self")
        for frame in frames
        if frame.f_code.co_name in _CALLS and (_roles.get(frame.f_code.co_filename) or _role_of(frame)) is _Role.LAYER
    ]
    layers = list({id(layer): layer for layer in reversed(layers)}.values())
    if layers and hasattr(layers[0], "train_step") and (len(layers) == 1 or _has_default_name(layers[0])):
        del layers[0]
    return printable("/".join(str(getattr(layer, "name", "")) for layer in layers)) or None


def _has_default_name(model: Any) -> bool:
    stem = str(model.name).rstrip("0123456789").replace("_", "")
    return stem in ("model", type(model).__name__.lower())


def _is_the_programs(frame: FrameType) -> bool:
    return _role_of(frame) in (_Role.USER, _Role.PACKAGE)


def _role_of(frame: FrameType) -> _Role:
    """AutoGraph converts Keras's functions too. Their globals still tell where they came from."""
    name = frame.f_code.co_filename
    if name not in _roles:
        file = (frame.f_globals.get("__file__") or "<cell>") if "__autograph_generated" in name else name
        owner, base = owner_of_file(file), os.path.basename(file)
        if owner != Owner.FRAMEWORK:
            _roles[name] = _Role.USER if owner == Owner.USER else _Role.PACKAGE
        elif "keras" in file and (base == "compile_utils.py" or is_keras_optimizer_code(file)):
            _roles[name] = _Role.OPTIMIZER_OR_COMPILED
        else:
            _roles[name] = _Role.LAYER if base in ("layer.py", "base_layer.py") else _Role.OTHER
    return _roles[name]
