"""Changes copies of functions so that certain ops stay inside their domains, as the advised fix would have them.

The functions have been differentiated already. So where the gradient of such an op is not finite it becomes 0, as the
gradient of a clipped input is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from ....diagnosis.roots.remedies import BoundActivation, KeepInDomain
from ....dialects.tensorflow import op_kinds
from ...guard.domains import FACTORIZATIONS, GIVE_ZERO, JITTER, bounds_of, in_place_of_infinity, is_meant
from ..instrument.bodies import Body, Member, Tensor
from ..instrument.nodes import Nodes
from .widening import redirect


class DomainRewrite:
    def __init__(self, change: KeepInDomain | BoundActivation) -> None:
        self._change = change
        self._changed: set[tuple[str, str]] = set()  # By graph id and name. Their gradients may be in a later call.

    def apply(self, bodies: Sequence[Body]) -> bool:
        """True if it found any of the ops."""
        chosen = [(body, member) for body in bodies for member in body.members if self._is_chosen(body, member)]
        self._changed.update((body.graph.id, member.op.name) for body, member in chosen)
        for body in bodies:
            gradients = [member for member in body.members if member.op.forward in self._changed]
            if isinstance(self._change, BoundActivation):
                _tanh_gradients(body, gradients)
            else:
                _zero_where_bad(body, gradients)
        for body, member in chosen:
            if isinstance(self._change, BoundActivation):
                member.node.op = "Tanh"
                _rename_result(body, member, "y")
            else:
                _keep_in_domain(body, member)
        return bool(chosen)

    def _is_chosen(self, body: Body, member: Member) -> bool:
        change, op = self._change, member.op
        if member.node is None or op.forward is not None or not _real_floats(member):
            return False
        if isinstance(change, BoundActivation):
            return op.type == "Relu" and body.graph.owner is not None and body.graph.owner.type in op_kinds.LOOPS
        return is_meant(change, op.type, op_kinds.kind_of(op.type), op.frames)


def _real_floats(member: Member) -> list[Tensor]:
    return [tensor for tensor in member.outputs if tensor.site.dtype.is_floating]


def _keep_in_domain(body: Body, member: Member) -> None:
    nodes, node, formula = body.nodes, member.node, op_kinds.kind_of(member.op.type).formula
    result = _real_floats(member)[0]
    dtype, nodes.device = result.site.dtype, node.device
    bounds, huge = bounds_of(formula, dtype.name), in_place_of_infinity(dtype.name)
    if bounds is not None:
        position = formula.operand % len(member.inputs)
        node.input[position] = _clipped(nodes, node.input[position], dtype, *bounds)
    elif formula.family in GIVE_ZERO:
        # Its own gradient still takes the bad result, and so becomes 0 there.
        own = body.graph.id, member.op.name
        takers = [one.node for one in body.members if one.node is not None and one.op.forward != own]
        redirect(body, takers, result.reference, _finite_or_zero(nodes, result))
    elif formula.family in FACTORIZATIONS:
        diagonal = nodes.add("MatrixDiagPart", node.input[0], T=dtype)
        diagonal = nodes.add("AddV2", diagonal, nodes.constant(JITTER, dtype), T=dtype)
        node.input[0] = nodes.add("MatrixSetDiag", node.input[0], diagonal, T=dtype)
    else:  # It took a deliberate Inf.
        for position, (source, slot) in enumerate(member.inputs):
            if source.outputs[slot].site.dtype == dtype:
                node.input[position] = _clipped(nodes, node.input[position], dtype, -huge, huge)


def _zero_where_bad(body: Body, gradients: list[Member]) -> None:
    """As the values leave these ops, and before a sum would spread one bad element over the others."""
    group = set(gradients)
    takers = [one for one in body.members if one.node is not None and (one not in group or one.op.type == "Sum")]
    taken = {pair for one in takers for pair in one.inputs} | set(body.results)
    for member in gradients:
        body.nodes.device = member.node.device if member.node is not None else ""
        for tensor in (tensor for tensor in _real_floats(member) if (member, tensor.site.slot) in taken):
            redirect(body, [one.node for one in takers], tensor.reference, _finite_or_zero(body.nodes, tensor))


def _tanh_gradients(body: Body, gradients: list[Member]) -> None:
    """Both take the activation's result, in opposite order."""
    for member in (member for member in gradients if member.op.type == "ReluGrad"):
        member.node.op, member.node.input[:2] = "TanhGrad", member.node.input[:2][::-1]
        _rename_result(body, member, "z")


def _rename_result(body: Body, member: Member, name: str) -> None:
    """A function's nodes refer to a result by the name that its op's type gives it."""
    takers = [one.node for one in body.members if one.node is not None]
    redirect(body, takers, member.references[0], f"{member.node.name}:{name}:0")


def _clipped(nodes: Nodes, tensor: str, dtype: object, low: float, high: float) -> str:
    for op_type, bound in (("Maximum", low), ("Minimum", high)):
        if math.isfinite(bound):
            tensor = nodes.add(op_type, tensor, nodes.constant(bound, dtype), T=dtype)
    return tensor


def _finite_or_zero(nodes: Nodes, tensor: Tensor) -> str:
    dtype = tensor.site.dtype
    is_finite = nodes.add("IsFinite", tensor.reference, T=dtype)
    return nodes.add("SelectV2", is_finite, tensor.reference, nodes.constant(0, dtype), T=dtype)
