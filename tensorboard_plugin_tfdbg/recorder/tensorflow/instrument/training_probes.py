"""What the history of a training needs of a function: its loss, its weights' gradients, and its activations' units."""

from __future__ import annotations

from collections.abc import Iterator

from ....dialects.tensorflow import op_kinds
from ....dialects.tensorflow.dialect import TENSORFLOW
from ...core.training.faults import contained
from ..call_sites import in_metric, in_optimizer
from .bodies import FLOATS, Body, Member
from .log_builder import LogBuilder

FORWARD_HALF = "__forward"  # How the name of a function begins that an eager tape differentiates.
_LONGEST_TAIL = 8
_CANNOT_FAIL = op_kinds.names(
    "Const Identity Cast Size Neg Abs Square SquaredDifference AddV2 AddN Sub Mul RealDiv DivNoNan Sum Mean"
)


def is_part_of_training(body: Body) -> bool:
    """It takes a gradient itself, or an eager tape takes one of it."""
    return body.name.startswith(FORWARD_HALF) or any(one.graph.differentiations for one in body.family())


@contained
def watch_training(builder: LogBuilder, body: Body) -> None:
    for member, slot in _differentiated(body):
        if _can_be_had(member) and member.outputs[slot].site.dtype in FLOATS:
            builder.watch(member, member.outputs[slot])
    for member in (member for member in body.members if member.live):
        activation = TENSORFLOW.activation(member.op.type, member.op.frames)
        if activation and not (member.op.forward or in_metric(member.op.frames) or in_optimizer(member.op.frames)):
            builder.summarise_units(member.outputs[0], activation)


def _can_be_had(member: Member, depth: int = _LONGEST_TAIL) -> bool:
    """A gradient does not need the loss itself, so TensorFlow may prune its last ops. Ours would bring them back."""
    is_harmless = depth > 0 and member.op.type in _CANNOT_FAIL
    return member.live or (is_harmless and all(_can_be_had(source, depth - 1) for source, _ in member.inputs))


def _differentiated(body: Body) -> Iterator[tuple[Member, int]]:
    """Losses and gradients, and the factors of a loss that may have been scaled."""
    members = {member.op.name: member for member in body.members} if body.graph.differentiations else {}
    for asked in body.graph.differentiations:
        for tensor in (asked.loss, *asked.gradients.values()):
            name, _, slot = str(tensor).rpartition(":")
            if name in members:
                yield members[name], int(slot)
        product = members.get(str(asked.loss).rpartition(":")[0])
        while product is not None and product.op.type in ("Cast", "Identity"):
            product = product.inputs[0][0]
        yield from product.inputs if product is not None and product.op.type == "Mul" else ()
