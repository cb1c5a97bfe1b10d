"""Facts that can be had only while an op is built or run: its forward op, its Keras layer, a variable's name."""

from __future__ import annotations

import sys
import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any

from ..import_hook import when_imported
from ..store.stacks import Owner, owner_of_path
from . import internals
from .call_sites import Frame, place_of, running_frames
from .patches import Patch

_LAYER_MODULES = ("keras.src.layers.layer", "keras.src.engine.base_layer", "tf_keras.src.engine.base_layer")
_LAYER_FILES = ("layer.py", "base_layer.py")
_TAPED_OPS_KEPT = 50_000


@dataclass
class GraphNotes:
    """By op name."""

    forward: dict[str, tuple[GraphNotes, str]] = field(default_factory=dict)
    layer_lines: dict[str, Frame] = field(default_factory=dict)
    planned_as: str | None = None  # The id of the graph's latest plan.


_notes: weakref.WeakKeyDictionary[Any, GraphNotes] = weakref.WeakKeyDictionary()
# By the id of an op's attrs, which are kept so that it is not reused.
_taped: OrderedDict[int, tuple[object, tuple[GraphNotes, str] | int]] = OrderedDict()
_layer_lines: dict[int, Frame] = {}  # By the layer's id: a layer's own attributes are tracked and saved.
_layer_patches: list[Patch] = []
_awaited: set[str] = set()
_watching = False


def notes_on(graph: Any) -> GraphNotes:
    return _notes.setdefault(graph, GraphNotes())


def watch_layers(watching: bool) -> None:
    global _watching
    _watching = watching
    for patch in _layer_patches:
        patch.apply() if watching else patch.undo()
    for name in set(_LAYER_MODULES) - _awaited if watching else ():
        _awaited.add(name)
        when_imported(name, _patch_layers)
    if not watching:
        _taped.clear()


def _patch_layers(module: ModuleType) -> None:
    if hasattr(module, "Layer"):
        _layer_patches.append(Patch(module.Layer, "__init__", _init_layer))
        watch_layers(_watching)


def _init_layer(original: Callable[..., None], layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    for frame in running_frames(sys._getframe(2)):
        is_users, maker = _is_the_users(frame), frame.f_locals.get("self", layer)
        if is_users and not (frame.f_code.co_name == "__init__" and maker is layer):
            if id(layer) not in _layer_lines:
                weakref.finalize(layer, _layer_lines.pop, id(layer), None)
            _layer_lines[id(layer)] = (*place_of(frame)[:2], f"<layer {getattr(layer, 'name', '')}>")
            return
        if maker is not layer:
            return  # Another layer made it, and has the line.


def layer_line(frames: Sequence[FrameType]) -> Frame | None:
    """The line that built the Keras layer that is running, unless a line of the user's calls it directly."""
    layers = []
    for frame in frames:
        code = frame.f_code
        if code.co_name == "__call__" and code.co_filename.endswith(_LAYER_FILES):
            layers.append(frame.f_locals.get("self"))
        elif _is_the_users(frame):
            layers = layers[:-1]
            break
    return next(filter(None, (_layer_lines.get(id(layer)) for layer in layers)), None)


def _is_the_users(frame: FrameType) -> bool:
    """AutoGraph converts Keras's functions too. Their globals still tell where they came from."""
    file = frame.f_code.co_filename
    if "__autograph_generated" in file:
        file = frame.f_globals.get("__file__") or "<cell>"
    return owner_of_path(file) != Owner.FRAMEWORK


def note_graph_op(graph: Any, op_name: str) -> None:
    frames = running_frames(sys._getframe(1))
    forward = _forward_of(frames)
    if isinstance(forward, tuple):
        notes_on(graph).forward[op_name] = forward
    elif _layer_lines and (line := layer_line(frames)):
        notes_on(graph).layer_lines[op_name] = line


def note_taped(attrs: object, outputs: Sequence[Any]) -> None:
    if attrs and outputs:  # Every empty tuple is the same object.
        first = outputs[0]
        symbolic = internals.tf.is_symbolic_tensor(first)
        _taped[id(attrs)] = attrs, (notes_on(first.graph), first.op.name) if symbolic else internals.tensor_id(first)
        if len(_taped) > _TAPED_OPS_KEPT:
            _taped.popitem(last=False)


def forward_tensor_id() -> int:
    """Of the first output of the eager op whose gradient is being taken, or 0."""
    forward = _forward_of(running_frames(sys._getframe(1)))
    return forward if isinstance(forward, int) else 0


def _forward_of(frames: Sequence[FrameType]) -> tuple[GraphNotes, str] | int | None:
    for frame in frames:
        found: Any = internals.differentiated_in(frame)
        if isinstance(found, tuple):
            return _taped[id(found)][1] if id(found) in _taped else None
        if found is not None:
            return notes_on(found.graph), found.name
    return None


def name_of_new_variable(attrs: Sequence[Any]) -> str | None:
    """While its handle is being made. Keras knows a longer name than TensorFlow is given."""
    given = dict(zip(attrs[::2], attrs[1::2], strict=True)).get("debug_name") or ""
    for frame in running_frames(sys._getframe(1)):
        if frame.f_code.co_name == "_initialize" or "keras" in frame.f_code.co_filename:
            path = getattr(frame.f_locals.get("self"), "__dict__", {}).get("_path")
            if isinstance(path, str) and frame.f_code.co_name.startswith("_initialize"):
                return path
    return chosen_name(given.decode() if isinstance(given, bytes) else given)


def names_of_live_variables() -> dict[int, str]:
    """By handle id. For those made before recording began: Keras's name, TensorFlow's, or the program's own."""
    tf, names = internals.tf, dict[int, str]()

    def name(variable: Any, text: str | None) -> None:
        for handle in internals.handles_of(variable) if text else ():
            names.setdefault(internals.tensor_id(handle), text or "")

    keras_variable = getattr(sys.modules.get("keras"), "Variable", None)
    for variable in internals.live_objects(keras_variable) if keras_variable else ():
        if isinstance(value := vars(variable).get("_value"), tf.Variable):
            name(value, variable.path)
    for variable in internals.live_objects(tf.Variable):
        name(variable, chosen_name(vars(variable).get("_handle_name") or ""))
    for frame in running_frames(sys._getframe(1)):
        if owner_of_path(frame.f_code.co_filename) != Owner.FRAMEWORK:
            for text, value in (*frame.f_locals.items(), *frame.f_globals.items()):
                if tf.Variable in type(value).__mro__:
                    name(value, text)
    return names


def chosen_name(name: str) -> str | None:
    """None for the name that TensorFlow gives when the program gives none."""
    name = name.removesuffix(":0").rstrip("/")
    return None if name.rstrip("_0123456789") in ("", "Variable") else name
