"""Changes ops as they run, for a trial. That happens beneath autograd, so their gradients are mended apart."""

from __future__ import annotations

from typing import Any

from ....diagnosis.roots.remedies import KeepInDomain
from ....dialects.formulas import Family, Formula
from ...guard import domains
from .. import call_sites, internals
from ..internals import torch
from ..measuring import FLOATS
from ..op_table import Way, facts_of
from . import nests
from .nests import Tensor
from .state import widened

_NARROW = (torch.float16, torch.bfloat16)


def in_float32(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    facts = facts_of(op)
    if facts.way is not Way.VIEWS and not any(one.is_written for one in facts.parameters):
        args, kwargs = nests.mapped((args, kwargs), widened)
        kwargs.update({"dtype": torch.float32} if kwargs.get("dtype") in _NARROW else {})
    return op(*args, **kwargs)


class SafeOps:
    def __init__(self, change: KeepInDomain) -> None:
        self._change, self.has_changed = change, False
        self._nodes: set[int] = set()  # Of the ops that were changed.

    def __call__(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        facts, node = facts_of(op), internals.running_node()
        if facts.way is not Way.COMPUTES:
            return op(*args, **kwargs)
        if node is not None and internals.node_number(node) in self._nodes:
            return _finite_or_zero(op(*args, **kwargs))  # As the gradient of a clamped input is.
        may_be_meant = facts.kind.is_risky or any(facts.name == one.op_type for one in self._change.ops)
        has_own_stack = node is None or internals.is_python_node(node) or torch.is_grad_enabled()
        if not (may_be_meant and has_own_stack and any(map(_has_floats, args))):
            return op(*args, **kwargs)
        if not domains.is_meant(self._change, facts.name, facts.kind, call_sites.current_place().site.frames):
            return op(*args, **kwargs)
        self.has_changed = True
        if torch.is_grad_enabled() and any(one.requires_grad for one in nests.leaves(args)):
            self._nodes.add(internals.next_node_number() - 1)
        operands = _kept_in_domain(facts.kind.formula, list(args), facts.kind.is_risky)
        if facts.parameters[0].is_written and operands[0] is not args[0]:
            operands[0] = args[0].copy_(operands[0])
        result = op(*operands, **kwargs)
        gives_zero = facts.kind.formula.family in (*domains.GIVE_ZERO, Family.DEVIATION, Family.MEAN_OVER_LABELS)
        return _finite_or_zero(result) if gives_zero else result


def _kept_in_domain(formula: Formula, operands: list[Any], is_risky: bool) -> list[Any]:
    position = formula.operand % min(2, len(operands))
    operand = operands[position]
    if _has_floats(operand) and (bounds := domains.bounds_of(formula, FLOATS[operand.dtype])):
        operands[position] = operand.clamp(*bounds)
    elif formula.family in domains.FACTORIZATIONS:
        operands[0] = operands[0] + domains.JITTER * torch.eye(*operands[0].shape[-2:]).to(operands[0])
    elif not is_risky:  # It took a deliberate Inf.
        for place, one in enumerate(operands):
            if _has_floats(one):
                large = domains.in_place_of_infinity(FLOATS[one.dtype])
                operands[place] = one.clamp(-large, large)
    return operands


def _has_floats(value: Any) -> bool:
    return isinstance(value, Tensor) and value.dtype in FLOATS and value.is_floating_point()


def _finite_or_zero(result: Any) -> Any:
    for tensor in filter(_has_floats, nests.leaves(result)):
        if not tensor.is_sparse and not tensor.isfinite().all():
            tensor.nan_to_num_(0, 0, 0)
    return result
