"""Makes each function's instrumented copy when it is first needed, and removes it with the function."""

from __future__ import annotations

import threading
import weakref
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...diagnosis import op_kinds
from .. import internals
from ..internals import Function, tf
from ..messages import reason_of, warn_once
from ..provenance import chosen_name
from .bodies import Body, can_copy
from .layout import Layout
from .logged import LoggedCopies, is_bad
from .mailbox import Box, Gate, Outbox, Sender
from .plan import EAGER_CONTEXT, Graph, TensorPath
from .queued import Choice, QueuedCopies, log_sender

_STAGES_KEPT = 256  # An iterator goes on running a stage after its dataset and function are gone.


@dataclass(eq=False)
class Copy:
    name: bytes
    graph: Graph
    layout: Layout | None  # Of the log that it returns, if it does.
    senders: list[Sender]
    variable_names: dict[int, str]
    reads_batches: bool
    box: Box  # For what it sends.
    has_run: bool = False


class Copies:
    def __init__(
        self, choose: Choice | None = None, taps: Mapping[TensorPath, int] | None = None, without_checks: bool = False
    ) -> None:
        """With `choose`, copies send what it asks for to the mailbox. Without, they return a log."""
        self.choose, self._taps, self._without_checks = choose, taps or {}, without_checks
        self.uses_mailbox = choose is not None
        self.pipelines, self.gate = Box(), Gate()
        self._by_name: dict[bytes, Copy | None] = {}
        self._stage_senders: deque[list[Sender]] = deque(maxlen=_STAGES_KEPT)
        self._lock = threading.RLock()

    def of(self, function: Function) -> Copy | None:
        """None if it cannot be instrumented."""
        name = function.name
        if name not in self._by_name:
            with self._lock:
                if name not in self._by_name:
                    try:
                        self._by_name[name] = self._copy(function) if can_copy(function) else None
                    except Exception as error:
                        self.give_up(function, error)
                    weakref.finalize(function.graph, self._by_name.pop, name, None)
        return self._by_name[name]

    def give_up(self, function: Function, error: Exception) -> None:
        self._by_name[function.name] = None
        warn_once(
            "function",
            f"The function {function.graph.name} could not be instrumented, so it runs unchanged and only its "
            f"results are checked ({reason_of(error)}).",
        )

    def of_dataset_stage(self, function: Function, box: Box | None = None) -> str | None:
        """The name of a copy with the same signature. None if there is no need for one."""
        try:
            return self._copy_stage(function, box or self.pipelines) if self.choose or _computes(function) else None
        except Exception as error:
            self.give_up(function, error)
            return None

    def _copy(self, function: Function) -> Copy:
        body = Body(function, EAGER_CONTEXT)
        layout, senders, box = None, [], Box()
        if self.choose is None:
            logged = LoggedCopies(self.of_dataset_stage)
            logged.taps, logged.without_checks = self._taps, self._without_checks
            layout, definitions = logged.returning_log(body), logged.definitions
        else:
            queued = QueuedCopies(self.choose, self.of_dataset_stage, box)
            queued.instrument(body)
            senders, definitions = queued.senders, queued.definitions
        _register(function, definitions)
        names = {key: chosen_name(variable.name) for key, variable in internals.captured_variables(function)}
        reads_batches = any(op_kinds.reads_dataset(op.type) for graph in body.graph.family() for op in graph.ops)
        chosen = {key: name for key, name in names.items() if name}
        return Copy(body.name.encode(), body.graph, layout, senders, chosen, reads_batches, box)

    def _copy_stage(self, function: Function, box: Box) -> str:
        body = Body(function, EAGER_CONTEXT)
        body.graph.in_dataset = self.uses_mailbox = True
        if self.choose is None:
            logged = LoggedCopies(self.of_dataset_stage)
            (layout, log), nodes = logged.log_of(body), body.nodes
            senders, definitions = [log_sender(layout, box)], logged.definitions
            outbox = Outbox(nodes, only_if=nodes.add("Any", is_bad(nodes, log), nodes.integers(0)))
            body.definition.signature.control_output.append("tfdbg_sent")
            body.definition.control_ret["tfdbg_sent"] = outbox.send(senders[0], log, tf.float64)
        else:
            queued = QueuedCopies(self.choose, self.of_dataset_stage, box, self.gate)
            queued.instrument(body)
            senders, definitions = queued.senders, queued.definitions
        _register(function, definitions)
        self._stage_senders.append(senders)
        return body.name


def _register(function: Function, definitions: list[Any]) -> None:
    internals.add_functions(definitions)
    names = [definition.signature.name for definition in definitions]
    weakref.finalize(function.graph, internals.remove_functions, names).atexit = False


def _computes(function: Function) -> bool:
    """A stage that only rearranges its elements cannot be where NaN is made."""
    return any(
        op.type in op_kinds.BRANCHES | op_kinds.LOOPS
        or "Dataset" in op.type
        or (not op_kinds.only_copies(op.type) and any(t.dtype.is_floating or t.dtype.is_complex for t in op.outputs))
        for op in function.graph.get_operations()
    )
