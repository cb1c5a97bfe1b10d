"""The dialect of JAX, and of Flax, Optax and Keras on it."""

from __future__ import annotations

import re

from ..dialect import Dialect
from ..kinds import FrameKind, GraphKind, OpKind
from ..naming import Naming
from . import frames, primitives
from .advice import ADVICE

LOOP_BODY = "loop body"


class JaxNaming(Naming):
    def unnumbered(self, op_name: str) -> str:
        return re.sub(r"_\d+$", "", op_name)


class Jax(Dialect):
    name = "jax"
    advice = ADVICE
    naming = JaxNaming()
    code = frames.CODE

    def classify_op(self, op_type: str) -> OpKind:
        return primitives.kind_of(op_type)

    def classify_frame(self, path: str, function: str) -> FrameKind:
        return frames.classify_frame(path, function)

    def spoken(self, op_type: str) -> str:
        return "an input" if op_type == "stage" else super().spoken(op_type)  # The primitive behind `jnp.asarray`.

    def graph_kind(self, name: str) -> GraphKind:
        return GraphKind(is_loop_body=name == LOOP_BODY)

    def saves_values(self, op_type: str) -> bool:
        """After its results, a call returns its new state, and what its gradient needs."""
        return True


JAX = Jax()
