"""Where each op of a graph was made, and the text of those files."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..protos import Message
from .protos import Malformed, parse

# What TensorFlow's graph optimizer puts before the name of the op that a new one stands for.
_OPTIMIZER_PREFIX = re.compile(r"^(ConstantFolding(Ctrl)?|Func)/|ArithmeticOptimizer/[A-Za-z]+_((Leaf|Internal)_\d+_)?")
_LONGEST_PATH_BYTES = 4096  # The strings also have lines of code, which are not used.
_GENERATED_WRAPPER = re.compile(r"[/\\]gen_\w+_ops\.py$")


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Tracebacks:
    def __init__(self, message: Message) -> None:
        """From a CallTraceback."""
        self._stacks: dict[str, bytes] = {op.name: op.stack for op in message.graph_traceback.ops}
        texts = ((entry.id, entry.text) for entry in message.graph_traceback.strings)
        self._strings = {number: text[:_LONGEST_PATH_BYTES].decode(errors="replace") for number, text in texts}
        self._frames = functools.lru_cache(maxsize=1024)(self._parse_frames)
        self.sources: dict[str, Message] = {}  # By path. Whoever writes one takes it out.
        self.host = ""

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self._stacks)

    def frames_of(self, node: str) -> tuple[Frame, ...]:
        """Outermost first. An op that was inlined or rewritten has those of the op that it came from."""
        name = next((name for name in _origins(node) if name in self._stacks), None)
        return () if name is None else self._frames(self._stacks[name])

    def type_of(self, node: str) -> str | None:
        """Tracebacks have no types, but `gen_math_ops.real_div` makes only a RealDiv."""
        frames = self._frames(self._stacks[node]) if node in self._stacks else ()
        wrappers = [frame.function for frame in frames if _GENERATED_WRAPPER.search(frame.file)]
        return "".join(map(str.capitalize, wrappers[-1].split("_"))) if wrappers else None

    def _parse_frames(self, stack: bytes) -> tuple[Frame, ...]:
        try:
            frames = parse("Stack", stack).frames
        except Malformed:
            return ()
        text = self._strings.get
        return tuple(Frame(text(frame.file_id, ""), frame.line, text(frame.function_id, "")) for frame in frames)


def _origins(node: str) -> Iterator[str]:
    yield node
    name = _OPTIMIZER_PREFIX.sub("", node)
    scopes = name.split("/")
    while scopes:
        yield "/".join(scopes)
        scopes[-1], underscore, _ = scopes[-1].rpartition("_")
        if not underscore:
            scopes.pop()


def op_names(fetches: Iterable[str]) -> frozenset[str]:
    """Without their slots, as tracebacks name them."""
    return frozenset(name.partition(":")[0] for name in fetches)
