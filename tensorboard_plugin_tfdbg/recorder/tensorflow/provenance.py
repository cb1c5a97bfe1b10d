"""Facts that can be had only while an op is built or run: its forward op, what made its layer, a variable's name."""

from __future__ import annotations

import sys
import weakref
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from ...dialects.ops import EAGER_GRAPH_ID
from ...writing.descriptions import Differentiation, Frame, Weight
from ..core.call_sites import running_frames, without_ours
from ..core.live_objects import live_objects
from ..core.program_names import named_values
from ..keras.layer_lines import layer_line, layer_name
from . import internals

_GRADIENT_FRAMES = frozenset({"_gradient_function", "_GradientsHelper"})
_TAPED_OPS_KEPT = 50_000


@dataclass
class GraphNotes:
    """By op name."""

    forward: dict[str, tuple[GraphNotes, str]] = field(default_factory=dict)
    layer_lines: dict[str, Frame] = field(default_factory=dict)
    layers: dict[str, str] = field(default_factory=dict)
    differentiations: list[Differentiation] = field(default_factory=list)
    planned_as: str | None = None  # The id of the graph's latest plan.
    # Ops that were built by the same instructions share a stack, which is slow to get from TensorFlow.
    first_alike: dict[str, str] = field(default_factory=dict)
    by_instructions: dict[int, str] = field(default_factory=dict)  # By their hash.
    stacks: dict[str, tuple[Frame, ...]] = field(default_factory=dict)


_EAGER = GraphNotes(planned_as=EAGER_GRAPH_ID)
_notes: weakref.WeakKeyDictionary[Any, GraphNotes] = weakref.WeakKeyDictionary()
# By the id of an op's attrs, which are kept so that it is not reused.
_taped: OrderedDict[int, tuple[object, tuple[GraphNotes, str] | int]] = OrderedDict()


def notes_on(graph: Any) -> GraphNotes:
    return _notes.get(graph) or _notes.setdefault(graph, GraphNotes())


def note_graph_op(graph: Any, op_name: str) -> None:
    """Runs for every op that is traced."""
    frames = running_frames(sys._getframe(1))
    notes, forward = notes_on(graph), _forward_of(frames)
    instructions = hash(tuple([(id(frame.f_code), frame.f_lasti) for frame in frames]))
    notes.first_alike[op_name] = notes.by_instructions.setdefault(instructions, op_name)
    if forward is not None:
        notes.forward[op_name] = (_EAGER, str(forward)) if isinstance(forward, int) else forward
        return
    if line := layer_line(frames):
        notes.layer_lines[op_name] = line
    if layer := layer_name(frames):
        notes.layers[op_name] = layer


def differentiation(
    target: Any, sources: Sequence[Any], variables: Sequence[Any], gradients: Sequence[Any]
) -> tuple[Differentiation, list[Any]]:
    """Of those sources that are variables, and with their handles."""
    tf, by_weight, handles = internals.tf, {}, []

    def reference(tensor: Any) -> str | int:
        return str(tensor.name) if tf.is_symbolic_tensor(tensor) else internals.tensor_id(tensor)

    for handle, variable, gradient in zip(sources, variables, gradients, strict=True):
        if handle.dtype == tf.resource and not tf.is_symbolic_tensor(handle) and variable is not handle:
            is_sparse, dtype = isinstance(gradient, tf.IndexedSlices), internals.variable_dtype(handle)
            name = getattr(variable, "path", None) or chosen_name(variable.name)
            shape = internals.variable_shape(handle) or ()
            weight = Weight(internals.tensor_id(handle), name, shape, dtype.name, is_sparse)
            handles += [handle] * (weight not in by_weight)
            by_weight[weight] = None if gradient is None else reference(gradient.values if is_sparse else gradient)
    return Differentiation(reference(target), by_weight), handles


def creation_frames(op: Any) -> tuple[Frame, ...]:
    """Of a graph's op, outermost first."""
    notes = notes_on(op.graph)
    first = notes.first_alike.get(op.name, op.name)
    if first not in notes.stacks:
        notes.stacks[first] = without_ours(internals.creation_frames(op))
    return notes.stacks[first]


def note_taped(attrs: object, outputs: Sequence[Any]) -> None:
    if attrs and outputs:  # Every empty tuple is the same object.
        first = outputs[0]
        symbolic = internals.tf.is_symbolic_tensor(first)
        _taped[id(attrs)] = attrs, (notes_on(first.graph), first.op.name) if symbolic else internals.tensor_id(first)
        if len(_taped) > _TAPED_OPS_KEPT:
            _taped.popitem(last=False)


def forget_taped() -> None:
    _taped.clear()


def forward_tensor_id() -> int:
    """Of the first output of the eager op whose gradient is being taken, or 0."""
    forward = _forward_of(running_frames(sys._getframe(1)))
    return forward if isinstance(forward, int) else 0


def _forward_of(frames: Sequence[FrameType]) -> tuple[GraphNotes, str] | int | None:
    for frame in frames:
        if frame.f_code.co_name not in _GRADIENT_FRAMES:
            continue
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
    for variable in live_objects(keras_variable) if keras_variable else ():
        if isinstance(value := vars(variable).get("_value"), tf.Variable):
            name(value, variable.path)
    for variable in live_objects(tf.Variable):
        name(variable, chosen_name(vars(variable).get("_handle_name") or ""))
    for text, value in named_values():
        if tf.Variable in type(value).__mro__:
            name(value, text)
    return names


def chosen_name(name: str) -> str | None:
    """None for the name that TensorFlow gives when the program gives none."""
    name = name.removesuffix(":0").rstrip("/")
    return None if name.rstrip("_0123456789") in ("", "Variable") else name
