"""Where in the program an equation was made."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from ....writing.descriptions import Frame
from ...core.call_sites import running_frames, without_ours
from ...keras import layer_lines
from .. import internals
from ..internals import Instruction

_JAX = re.compile(r"[/\\]jax[/\\](_src|experimental)[/\\]")
# The functions that a program calls. JAX's other frames are those of its tracing, and tell nothing.
_LIBRARY = re.compile(
    r"[/\\]jax[/\\]_src[/\\](numpy|nn|scipy|ops|image|random|third_party)\b(?!.(array_meth|ufunc_api))"
)
_NOTES_KEPT = 100_000
# By the id of a traceback, which is kept so that no other gets that id.
_layers: dict[int, tuple[Any, Frame | None, str | None]] = {}


class Source(NamedTuple):
    frames: tuple[Frame, ...] = ()  # From the jitted function inward.
    key: Hashable = ()  # Equal for an op and its derivatives.
    name_stack: Any = internals.EMPTY_NAME_STACK
    layer_line: Frame | None = None
    keras_layer: str | None = None
    is_zero_gradient: bool = False  # JAX made it for an argument that the loss does not depend on.
    rule_depth: int | None = None  # In the rule of a `custom_jvp`, how many frames lead to its call.

    def within(self, outer: Source) -> Source:
        """A library's function is traced once for all its callers, so its key says which of them it is in."""
        return Source(
            outer.frames + self.frames,
            (outer.key, self.key) if all(_JAX.search(file) for file, _, _ in self.frames) else self.key,
            outer.name_stack + self.name_stack,
            self.layer_line or outer.layer_line,
            self.keras_layer or outer.keras_layer,
            self.is_zero_gradient,
            outer.rule_depth
            if outer.rule_depth is not None or self.rule_depth is None
            else len(outer.frames) + self.rule_depth,
        )

    def is_under(self, transform: str) -> bool:
        return any(type(one) is internals.Transform and one.name == transform for one in self.name_stack.stack)

    @property
    def scopes(self) -> list[str]:
        """Flax and Keras open one for each layer, and einsum one for its formula."""
        names = (one.name for one in self.name_stack.stack if type(one) is internals.Scope)
        return [name for name in names if name != "rematted_computation" and re.fullmatch(r"[\w. ]+", name)]

    @property
    def layer(self) -> str | None:
        """The outermost scope is the model's."""
        return self.keras_layer or "/".join(self.scopes[1:]) or None


def source_of(info: Any) -> Source:
    instructions = internals.instructions_of(info.traceback)
    telling = tuple(one for one in instructions if is_telling(one[0].co_filename))
    _, line, layer = _layers.get(id(info.traceback), (None, None, None))
    functions = [code.co_name for code, _ in instructions]
    is_zero, depth = internals.ZERO_GRADIENT_FRAMES.issubset(functions), None
    if internals.RULE_FRAME in functions:
        before = instructions[: functions.index(internals.RULE_FRAME)]
        depth = len(without_ours(_frame(one) for one in before if is_telling(one[0].co_filename)))
    key = tuple((id(code), place) for code, place in telling)
    return Source(without_ours(map(_frame, telling)), key, info.name_stack, line, layer, is_zero, depth)


@functools.cache
def is_telling(path: str) -> bool:
    return bool(_LIBRARY.search(path)) or not (_JAX.search(path) or path.startswith(internals.RECORDERS))


def is_of_jax(frames: Iterable[Frame]) -> bool:
    return all(_JAX.search(file) for file, _, _ in frames)


@functools.lru_cache(maxsize=1 << 14)
def _place(file: str, instruction: Instruction) -> Frame:
    return file, internals.line_of(*instruction), instruction[0].co_name


def _frame(instruction: Instruction) -> Frame:
    """Code objects of two files can be equal."""
    return _place(instruction[0].co_filename, instruction)


def _note_layer(original: Callable[[], Any]) -> Any:
    """A traceback does not say whose method a frame is, so the layer is noted while that runs."""
    info = original()
    if id(info.traceback) not in _layers and not internals.running_source().traceback:
        frames = running_frames(sys._getframe(1))
        if (line := layer_lines.layer_line(frames), name := layer_lines.layer_name(frames)) != (None, None):
            if len(_layers) > _NOTES_KEPT:
                _layers.clear()
            _layers[id(info.traceback)] = info.traceback, line, name
    return info


LAYER_PATCH = internals.source_patch(_note_layer)
