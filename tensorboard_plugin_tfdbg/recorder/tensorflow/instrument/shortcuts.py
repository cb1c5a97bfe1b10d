"""Extremes that follow from those of an op's inputs, which saves two passes over its result.

A monotonic op maps the extremes of its input to its own, rounding included. For a sum or a square they
give only bounds, which still tell whether it is finite. That is enough inside an optimizer, whose ops
are as large as the model and outnumber all others.
"""

from __future__ import annotations

from collections.abc import Mapping

from ....writing.descriptions import Site
from ..call_sites import in_optimizer
from ..internals import tf
from .bodies import Member
from .nodes import Nodes
from .probes import Extremes

_SUMS = ("Add", "AddV2", "Sub")
_WITH_A_SCALAR = {**dict.fromkeys((*_SUMS, "Mul"), (0, 1)), "RealDiv": (0,)}  # Where the tensor may stand.
_REARRANGING = ("Identity", "StopGradient", "Reshape", "ExpandDims", "Squeeze", "Transpose")
# XLA may keep more precision between ops than a 16-bit type has.
_EXACT_DTYPES = (tf.float32, tf.float64)


def derived_extremes(
    nodes: Nodes, member: Member, site: Site, known: Mapping[Site | None, Extremes]
) -> Extremes | None:
    op_type, dtype, under_xla = member.op.type, site.dtype, nodes.under_xla
    if dtype not in _EXACT_DTYPES or not site.shape or not all(site.shape):  # It must be sure to have elements.
        return None

    def apply(op_type: str, *operands: str) -> str:
        return nodes.add(op_type, *operands, T=dtype)

    def chosen(comparison: str, one: str, other: str) -> str:
        """Unlike XLA's Minimum and Maximum, it keeps a NaN."""
        if not under_xla:
            return apply({"Less": "Minimum", "Greater": "Maximum"}[comparison], one, other)
        return apply("SelectV2", nodes.add("LogicalOr", apply(comparison, one, other), apply("IsNan", one)), one, other)

    sources = [known.get(rearranged_from(*source)) for source in member.inputs[:2]]
    first = sources[0] if sources else None
    if first and op_type == "Neg":
        return Extremes(apply("Neg", first.high), apply("Neg", first.low), first.exact)
    if first and first.exact and (op_type == "Sqrt" or (op_type == "Relu" and not under_xla)):
        return Extremes(apply(op_type, first.low), apply(op_type, first.high))
    for place in _WITH_A_SCALAR.get(op_type, ()):
        source, (producer, slot) = sources[place], member.inputs[1 - place]
        if source and slot < len(producer.outputs) and producer.outputs[slot].site.shape == ():
            scalar = producer.outputs[slot].reference
            ends = [apply(op_type, *((scalar, end) if place else (end, scalar))) for end in source[:2]]
            if op_type not in _SUMS:  # The scalar's sign is not known.
                ends = [chosen("Less", *ends), chosen("Greater", *ends)]
            low, high = ends[::-1] if op_type == "Sub" and place else ends
            return Extremes(low, high, source.exact)
    if first is None or op_type not in (*_SUMS, "Square") or not in_optimizer(member.op.frames):
        return None
    if op_type == "Square":
        largest = chosen("Greater", apply("Square", first.low), apply("Square", first.high))
        return Extremes(nodes.constant(0, dtype), largest, False)
    if (second := sources[1]) is None:
        return None
    low, high = (second.high, second.low) if op_type == "Sub" else second[:2]
    return Extremes(apply(op_type, first.low, low), apply(op_type, first.high, high), False)


def rearranged_from(member: Member, slot: int = 0) -> Site | None:
    """The tensor that first held exactly these elements."""
    while member.op.type in _REARRANGING and member.inputs:
        member, slot = member.inputs[0]
    return member.outputs[slot].site if slot < len(member.outputs) else None
