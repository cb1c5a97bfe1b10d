"""All that reading and diagnosing know of a framework."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import ClassVar

from .advice import Advice
from .code_owners import FrameworkCode, owner_of_path
from .hints import Hints
from .kinds import Activation, FrameKind, GraphKind, OpKind, Role
from .naming import Naming
from .wiring import Wiring

_ANY_OP, _ANY_GRAPH, _ANY_FRAME = OpKind(), GraphKind(), FrameKind()


class Dialect:
    """A framework subclasses it, and is listed in `registry.py`. Every default suits a recorder that states what ran.

        class Toy(Dialect):
            name = "toy"
            ops = {"ln": OpKind(Role.LOG), "load": OpKind(Role.READ), "store": OpKind(Role.WRITE)}

    Such a recorder states each event's step, and the health of any input that no recorded op made. Of an eager
    gradient op it states the forward op's result, or -1 if it does not know it. Of a call it states the graph, and of
    a graph its `GraphLinks`.
    """

    name: ClassVar[str] = ""  # As in the header of a side file.
    ops: ClassVar[Mapping[str, OpKind]] = {}  # By type.
    advice: ClassVar[Advice] = Advice()
    naming: ClassVar[Naming] = Naming()
    code: ClassVar[FrameworkCode] = FrameworkCode()
    marks_gradient_frames: ClassVar[bool] = False  # Whether an op's stack, not the recorder, tells that it is backward.
    # For runs that state less, such as those of a framework's own debugger.
    wiring: ClassVar[type[Wiring]] = Wiring
    hints: ClassVar[Hints] = Hints()

    def __init__(self) -> None:
        self.op_kind = functools.lru_cache(maxsize=1 << 14)(self.classify_op)
        self.frame_kind = functools.lru_cache(maxsize=1 << 14)(self.classify_frame)
        self.owner_of = functools.lru_cache(maxsize=1 << 12)(functools.partial(owner_of_path, self.code))

    def classify_op(self, op_type: str) -> OpKind:
        """Callers use `op_kind`, which remembers."""
        return self.ops.get(op_type, _ANY_OP)

    def spoken(self, op_type: str) -> str:
        """For a sentence. The ops by which data comes in mean nothing to the user, who wrote none of them."""
        kind = self.op_kind(op_type)
        return "an input" if kind.role is Role.PLACEHOLDER else "a batch" if kind.gives_batch else op_type

    def classify_frame(self, path: str, function: str) -> FrameKind:
        """Callers use `frame_kind`, which remembers."""
        return _ANY_FRAME

    def activation(self, op_type: str, frames: Iterable[tuple[str, int, str]]) -> Activation | None:
        """None also for one that is a part of another. Each frame is a file, a line and a function."""
        activation = self.op_kind(op_type).activation
        is_part = activation and any(self.frame_kind(file, name).in_smooth_activation for file, _, name in frames)
        return None if is_part else activation

    def graph_kind(self, name: str) -> GraphKind:
        return _ANY_GRAPH

    def without_ids(self, graph_name: str) -> str:
        """Without the numbers that differ from trace to trace."""
        return graph_name

    def function_name(self, op_type: str, graph_id: str) -> str | None:
        """If an execution is a call, the name of its Python function."""
        return op_type if graph_id else None

    def saves_values(self, op_type: str) -> bool:
        """Whether such a call returns, after its results, the values that its gradient needs."""
        return False
