"""Finds the values at the origin, by running the failing step once more, and says where the first bad one is."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....diagnosis.results import Finding
from ....dialects.pytorch import op_kinds
from ....formats.guard_records import Element
from ....store.index.columns import Array
from ...guard.bad_elements import bad_rows, first_bad_element, is_bad
from ...guard.event_buffer import EventBuffer
from ...guard.interface import Batch, Origin
from .. import call_sites, internals
from ..internals import torch
from ..op_table import Way, facts_of
from . import nests
from .nests import Tensor
from .step_check import flags_of

_MOST_ELEMENTS = 1 << 22


def values_at(origin: Origin, room: int) -> tuple[dict[str, Array], Element | None, list[str]]:
    tap = _tapped(origin, origin.batch)
    values, notes = dict[str, Array](), list[str]()
    for name, tensor in tap.tensors.items():
        if tensor.numel() > _MOST_ELEMENTS or nests.size_in_bytes(tensor) > room:
            notes.append(f"The origin's {name} is too large to be saved.")
        elif internals.dense_part(tensor) is tensor:
            values[name], room = nests.to_numpy(tensor), room - tensor.nbytes
    for name in sorted(values, key=lambda name: name != "gradient"):
        if not name.startswith("input") and is_bad(values[name]).any():
            operands = [values[key] for key in values if key.startswith("input") and tap.is_elementwise]
            subject = "the gradient" if name == "gradient" else "the result"
            rows = _proven_rows(origin, name, values[name])
            return values, first_bad_element(subject, values[name], operands, rows), notes
    return values, None, notes


def _tapped(origin: Origin, batch: Batch) -> _Tap:
    with internals.dispatch_mode(tap := _Tap(origin.finding)):
        origin.rerun(batch, EventBuffer())
    return tap


def _proven_rows(origin: Origin, name: str, result: Array) -> list[int] | None:
    """A first dimension as long as the batch may be chance. It is not, if the bad rows move when the batch's do."""
    rows, length = bad_rows(result), len(result) if result.ndim else 0
    if length not in origin.row_counts or len(rows) == length:
        return None

    def roll(array: Array) -> Array:
        return np.roll(array, 1, 0) if array.shape[:1] == (length,) else array

    rolled = nests.mapped(origin.batch, lambda one: nests.changed(one, roll))
    again = _tapped(origin, rolled).tensors.get(name)
    is_moved = again is not None and bad_rows(nests.to_numpy(again)) == sorted((row + 1) % length for row in rows)
    return rows if is_moved else None


class _Tap:
    """Keeps the first op of the finding's type and line that makes a kind of value which it was not given."""

    def __init__(self, finding: Finding) -> None:
        self._finding = finding
        self._by_node: dict[int, dict[str, Any]] = {}  # Of the ops whose gradients may be the origin.
        self.tensors: dict[str, Any] = {}
        self.is_elementwise = False

    def __call__(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        facts, node, finding = facts_of(op), internals.running_node(), self._finding
        if self.tensors or facts.way is not Way.COMPUTES:
            return op(*args, **kwargs)
        forward = None if node is None else self._by_node.get(internals.node_number(node))
        if forward is None and not (op_kinds.plain_name(facts.name) == self._op_type and self._is_on_its_line()):
            return op(*args, **kwargs)
        is_taped = torch.is_grad_enabled() and any(one.requires_grad for one in nests.leaves(args))
        number = internals.next_node_number() - 1
        given = [(args[one.position] if one.position < len(args) else None, one) for one in facts.parameters]
        operands = [one for one, parameter in given if isinstance(one, Tensor | list) or parameter.is_operand]
        inputs = [nests.copy_of(torch.as_tensor(one)) for one in nests.leaves(operands, (Tensor, float, int))]
        result = op(*args, **kwargs)
        outputs = list(map(nests.copy_of, nests.leaves(args[0] if result is None else result)))
        taken = set(flags_of(dict(enumerate(inputs))).values())
        made = flags_of(dict(enumerate(outputs)))
        bad = next((outputs[place] for place, flags in made.items() if all(flags & ~one for one in taken or [0])), None)
        named = {f"input_{place}": one for place, one in enumerate(inputs)}
        named.update({f"output_{place}": one for place, one in enumerate(outputs)})
        if forward is not None:
            self.tensors = {} if bad is None else {**forward, "gradient": bad}
            return result
        self.is_elementwise = torch.Tag.pointwise in op.tags
        if finding.phase == "backward" and is_taped:
            self._by_node[number] = named
        elif bad is not None:
            self.tensors = named
        return result

    @property
    def _op_type(self) -> str:
        return op_kinds.plain_name(self._finding.op_type or "")

    def _is_on_its_line(self) -> bool:
        place = call_sites.current_place()
        frames = (*place.site.frames, *filter(None, (place.layer[1], place.keras_line)))
        return any(line == self._finding.line for _, line, _ in frames)
