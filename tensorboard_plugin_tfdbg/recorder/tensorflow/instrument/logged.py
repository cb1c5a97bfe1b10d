"""The cheap way: a copy of a function that also returns a log of its tensors' extremes."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any

from ....dialects.tensorflow import op_kinds
from ....writing.descriptions import Site, TensorPath, path_of
from ...core.log_layout import Layout, Nested
from .. import internals
from ..internals import Function, tf
from . import probe_selection, probes
from .bodies import Body, Callee, Member, add_output, add_parameter, add_result
from .dataset_loops import Carried, DatasetLoop, dataset_loops
from .log_builder import LogBuilder
from .nodes import Nodes, copy_name
from .probe_selection import Detail
from .training_probes import is_part_of_training, watch_training

_DOUBLE = tf.float64
# A loop keeps its first iterations, each later one in which another tensor first goes bad, and its last.
# So many numbers may go into the first ones.
_ROOM_FOR_ITERATIONS, _ROOM_FOR_STEPS = 4096, 200_000
_MOST_ITERATIONS, _MOST_STEPS = 32, 64
_LATER_ITERATIONS = 8
_ROOM_FOR_LATER_ITERATIONS = 200_000
_STEP_LOOPS = ("multi_step_on_iterator", "train_function", "test_function", "predict_function")
_BATCHES = ("IteratorGetNext", "MultiDeviceIteratorGetNext")


class LoggedCopies:
    """Makes the copies of one function and of all that it calls."""

    def __init__(
        self,
        copy_dataset_stage: Callable[[Function], str | None],
        wanted: Callable[[Site], Detail | None] | None = None,
    ) -> None:
        """With `wanted`, exactly those tensors are probed."""
        self.definitions: list[Any] = []
        self.taps: Mapping[TensorPath, int] = {}  # The tensors to return whole, with room for so many elements.
        self.only: Container[Member] | None = None  # The few ops whose extremes are taken. Nothing is then counted.
        self.without_checks = self._trains = False
        self._copy_dataset_stage, self._wanted = copy_dataset_stage, wanted

    def returning_log(self, body: Body) -> Layout:
        self._trains = is_part_of_training(body)
        layout, log = self.log_of(body)
        add_result(body.definition, "tfdbg_log", log, _DOUBLE)
        return layout

    def log_of(self, body: Body, first_number: str | None = None) -> tuple[Layout, str]:
        builder = LogBuilder(body.nodes, self.definitions)
        probed = probe_selection.worth_probing(body.members) if self.only is None else self.only
        loops = dataset_loops(body)
        for member in body.members:
            callees = body.callees(member) if member.live else []
            if self.without_checks and member.op.type.startswith("CheckNumerics"):
                member.node.op = "Snapshot"
                del member.node.attr["message"]
            if member in loops:
                body.nodes.device = ""
                if member is loops[member].reduce:
                    builder.nest(member, *self._dataset_loop(body, loops[member]))
            elif callees and "Dataset" in member.op.type:
                callees[0].attr.name = self._copy_dataset_stage(callees[0].function) or callees[0].attr.name
            elif callees:
                body.nodes.device = ""
                is_loop = member.op.type in op_kinds.LOOPS
                builder.nest(member, *(self._loop if is_loop else self._branches)(body, member, callees))
            elif self._wanted is not None:
                for tensor in member.outputs:
                    if detail := self._wanted(tensor.site):
                        builder.probe(member, tensor, detail)
            elif member in probed:
                builder.probe_op(member, with_counts=self.only is None)
            for tensor in probe_selection.float_outputs(member) if self.taps and member.live else ():
                if (capacity := self.taps.get(path_of(body.graph, member.op.name, tensor.site.slot))) is not None:
                    builder.tap(tensor, capacity)
        if self._trains:
            watch_training(builder, body)
        builder.hold_back_writes(body)
        self.definitions.append(body.definition)
        return builder.finish(body.members, first_number)

    def _branches(self, body: Body, member: Member, callees: list[Callee]) -> tuple[list[Nested], str]:
        """Each branch fills its own part of the log, and leaves the others' 0. A call is a single branch."""
        branches = body.inner(member)
        logs = list(map(self.log_of, branches))
        before, total = 0, sum(layout.size for layout, _ in logs)
        for callee, branch, (layout, log) in zip(callees, branches, logs, strict=True):
            if layout.size < total:
                paddings = branch.nodes.constant(((before, total - before - layout.size),), tf.int32)
                log = branch.nodes.add("Pad", log, paddings, T=_DOUBLE)
            add_result(branch.definition, "tfdbg_log", log, _DOUBLE)
            callee.attr.name, before = branch.name, before + layout.size
        return [Nested(layout) for layout, _ in logs], add_output(member.node, "Tout", _DOUBLE, [total])

    def _loop(self, outer: Body, member: Member, callees: list[Callee]) -> tuple[list[Nested], str]:
        (body,) = outer.inner(member)
        nested, added = self._iterations(body, member)
        condition, outputs = internals.definition_of(callees[0].function), []
        for name, dtype, shape, updated in added:
            add_parameter(body.definition, name, dtype, shape)
            add_parameter(condition, name, dtype, shape)
            add_result(body.definition, f"next_{name}", updated, dtype)
            member.node.input.insert(len(member.node.attr["T"].list.type), outer.nodes.zeros(*shape, dtype=dtype))
            outputs.append(add_output(member.node, "T", dtype, shape))
        condition.signature.name = callees[0].attr.name = copy_name(condition.signature.name)
        callees[1].attr.name = body.name
        self.definitions.append(condition)
        return [nested], probes.flattened(outer.nodes, outputs[0], _DOUBLE)

    def _dataset_loop(self, outer: Body, loop: DatasetLoop) -> tuple[list[Nested], str]:
        body = loop.body(outer)
        nested, added = self._iterations(body, loop.reduce)
        return [nested], probes.flattened(outer.nodes, loop.carry(outer, body, added, self.definitions), _DOUBLE)

    def _iterations(self, body: Body, loop: Member) -> tuple[Nested, list[Carried]]:
        """The variables with which a loop keeps its iterations' logs, their table first."""
        nodes = body.nodes
        iteration = nodes.add("AddV2", "tfdbg_iteration", nodes.constant(1, _DOUBLE), T=_DOUBLE)
        layout, log = self.log_of(body, iteration)
        holds_steps = _is_step_loop(loop, body)
        room, most = (_ROOM_FOR_STEPS, _MOST_STEPS) if holds_steps else (_ROOM_FOR_ITERATIONS, _MOST_ITERATIONS)
        first = min(max(room // layout.size, 1), most)
        rows = first + min(max(_ROOM_FOR_LATER_ITERATIONS // layout.size, 3), _LATER_ITERATIONS)

        bad = is_bad(nodes, log)
        fresh = nodes.add("LogicalAnd", bad, nodes.add("LogicalNot", "tfdbg_seen"))
        # A GPU keeps int32 on the host, which would wait for it in every iteration.
        index = tf.int32 if body.under_xla else tf.int64
        is_early = nodes.add("Less", "tfdbg_row", nodes.constant(first, index), T=index)
        is_kept = nodes.add("LogicalOr", nodes.add("Any", fresh, nodes.integers(0)), is_early)
        following = nodes.add("AddV2", "tfdbg_row", nodes.cast(is_kept, tf.bool, index), T=index)
        row = nodes.add("Minimum", following, nodes.constant(rows - 1, index), T=index)
        table = _with_row(nodes, "tfdbg_rows", "tfdbg_row", log)
        return Nested(layout, rows=rows, holds_steps=holds_steps), [
            Carried("tfdbg_rows", _DOUBLE, [rows, layout.size], table),
            Carried("tfdbg_row", index, [], row),
            Carried("tfdbg_seen", tf.bool, [layout.size], nodes.add("LogicalOr", bad, "tfdbg_seen")),
            Carried("tfdbg_iteration", _DOUBLE, [], iteration),
        ]


def is_bad(nodes: Nodes, log: str) -> str:
    """Not as `not log < inf`, which Grappler would turn into `log >= inf`."""
    is_inf = nodes.add("Equal", log, nodes.constant(float("inf"), _DOUBLE), T=_DOUBLE)
    return nodes.add("LogicalOr", nodes.add("IsNan", log, T=_DOUBLE), is_inf)


def _with_row(nodes: Nodes, matrix: str, row: str, values: str) -> str:
    update = nodes.pack([values], _DOUBLE)
    if nodes.under_xla:
        corner = nodes.pack([row, nodes.constant(0, tf.int32)], tf.int32)
        return nodes.add("XlaDynamicUpdateSlice", matrix, update, corner, T=_DOUBLE, Tindices=tf.int32)
    indices = nodes.add("Reshape", row, nodes.integers(1, 1), T=tf.int64)
    return nodes.add("TensorScatterUpdate", matrix, indices, update, T=_DOUBLE, Tindices=tf.int64)


def _is_step_loop(loop: Member, body: Body) -> bool:
    """Keras's own loop over batches, for `steps_per_execution`."""
    is_of_keras = any("keras" in file and name in _STEP_LOOPS for file, _, name in loop.op.frames)
    reads_batches = any(op.type.startswith(_BATCHES) for graph in body.graph.family() for op in graph.ops)
    return loop.graph.owner is None and is_of_keras and reads_batches
