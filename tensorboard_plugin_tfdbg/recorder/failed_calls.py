"""A call that raises returns no log. If the program's own check of numerics raised, it is run again without that."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..diagnosis import op_kinds
from . import internals
from .instrument.plan import Graph
from .internals import tf

_FAILED_CHECK = re.compile(r"Tensor had .*(NaN|Inf)")
_REPEATABLE = (
    op_kinds.READS | op_kinds.BRANCHES | op_kinds.LOOPS | op_kinds.names("CheckNumerics CheckNumericsV2 Assert")
)


def can_run_again(error: Any, graph: Graph) -> bool:
    """Only if it has no effect but on variables, which are put back. Random ops of a copy have their own state."""
    types = {op.type for member in graph.family() for op in member.ops}
    effects = (name for name in types - _REPEATABLE if getattr(internals.op_definition(name), "is_stateful", False))
    harmless = all(op_kinds.variables_written(name) or "Random" in name or "Normal" in name for name in effects)
    return harmless and bool(_FAILED_CHECK.search(error.message))


@contextlib.contextmanager
def variables_restored(inputs: Sequence[Any]) -> Iterator[None]:
    with internals.without_op_callbacks(), internals.without_tape():
        variables = [(handle, internals.variable_dtype(handle)) for handle in inputs if handle.dtype == tf.resource]
        values = [(handle, tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)) for handle, dtype in variables]
        try:
            yield
        finally:
            for handle, value in values:
                tf.raw_ops.AssignVariableOp(resource=handle, value=value)
