"""Names for places and variables. A dump holds no variable names, so they are read off the source."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ...dialects.kinds import OpKind
from ...dialects.ops import Op
from ...store.index.sources import Frame
from ...store.index.stacks import Stack
from ...store.model.refs import ExecutionRef, Ref
from ...structure.navigator import Navigator
from ..phrases import base_name, spell_place
from ..propagation.ledger import VariableKey

_OPTIMIZER_STATE = "optimizer state"


def collective_name(kind: OpKind) -> str:
    """One whose op was not recorded is an eager step's all-reduce."""
    return f"the {kind.collective or 'all-reduce'}"


def input_name(navigator: Navigator, placeholder: Op) -> str | None:
    recording = navigator.recording
    code = recording.sources.code(recording.stacks[placeholder.stack].user_frame)
    return recording.dialect.naming.input_name(placeholder.name, code or "")


def location_fields(frame: Frame | None) -> dict[str, Any]:
    """The `file`, `line` and `cell` of a result."""
    file = frame.source.path if frame and frame.source else None
    return {"file": file, "line": frame and frame.line, "cell": frame and frame.cell}


def metric_name(navigator: Navigator, key: VariableKey, write: Ref | None) -> str | None:
    """Of the metric whose state a variable is. It is empty if the name is not known, and None for other variables."""
    annotations = navigator.recording.annotations
    if isinstance(key, int) and key in annotations.progress.metric_names:
        return annotations.progress.metric_names[key]
    if write is None or not navigator.stack(write).in_metric:
        return None
    path = key.name if isinstance(key, Op) and key.graph.is_session_graph else annotations.variable_names.get(key, "")  # type: ignore[arg-type]
    return path.rpartition("/")[0].rpartition("/")[2]


def short_place(navigator: Navigator, ref: Ref) -> str | None:
    return place_of(navigator.stack(ref))


def place_of(stack: Stack) -> str | None:
    """Such as "train.py:41"."""
    frame = stack.user_frame
    return spell_place(base_name(frame.source.path), frame.line, frame.cell) if frame and frame.source else None


def variable_read_by(navigator: Navigator, read: Ref) -> VariableKey | None:
    if isinstance(read, ExecutionRef):
        executions = navigator.recording.executions
        return next(map(int, executions.input_ids[executions.inputs(read.index)]), None)
    op, call = navigator.op(read), navigator.call(read)
    handle = navigator.wiring.variable(op, 0) if op else None
    return None if handle is None or call is None else navigator.argument_id(call, handle) or handle


def variable_names(navigator: Navigator, writes: dict[VariableKey, Ref | None]) -> tuple[str, ...]:
    names = [variable_name(navigator, key, write) for key, write in writes.items()]
    names.sort(key=lambda name: name == _OPTIMIZER_STATE)
    totals, seen, numbered = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if totals[name] == 1 else f"{name} #{seen[name]}")
    return tuple(numbered)


def variable_name(navigator: Navigator, key: VariableKey, user: Ref | None) -> str:
    """`user` is an op that reads or writes it."""
    recording, naming = navigator.recording, navigator.recording.dialect.naming
    if isinstance(key, Op):
        return naming.variable_of(key.name)
    if key in recording.annotations.variable_names:
        return recording.annotations.variable_names[key]
    created = navigator.eager_value(key)
    if created is None:
        return "(unnamed)"
    stack = navigator.stack(created.ref)
    first = stack.user_depths[-1] if stack.user_depths else 0
    for depth, frame in enumerate(stack.frames[first:], first):
        if name := naming.variable_created_by(recording.sources.code(frame) or ""):
            if stack.in_optimizer:
                break
            if frame and frame.source and naming.defines_metrics(frame.source.path) and depth > first:
                return f"metric {name}"
            return name if depth == first else _layer_scope(navigator, user) + name
    if stack.in_optimizer:
        return _OPTIMIZER_STATE
    return f"(made at {short_place(navigator, created.ref) or 'an unknown line'})"


def _layer_scope(navigator: Navigator, user: Ref | None) -> str:
    op = navigator.op(user) if user else None
    handle = navigator.wiring.variable(op, 0) if op else None
    scopes = navigator.recording.dialect.naming.layer_of(handle.name) if handle else []
    return "".join(f"{scope}/" for scope in scopes)
