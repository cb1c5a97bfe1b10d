"""Which tensors are worth the cost of a probe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...diagnosis import op_kinds
from ..call_sites import in_optimizer
from ..internals import tf
from .bodies import Member, Tensor

FLOATS = frozenset({tf.float16, tf.bfloat16, tf.float32, tf.float64, tf.complex64, tf.complex128})
# They hand on every element of their inputs unchanged, so the diagnosis can look through them.
_MOVES = op_kinds.names(
    "Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape Reshape ExpandDims Squeeze Transpose Tile "
    "BroadcastTo Fill Pad PadV2 MirrorPad ConcatV2 Pack ReverseV2 Roll StridedSliceGrad ZerosLike OnesLike Enter Exit "
    "NextIteration RefEnter RefExit RefSwitch RefIdentity DebugIdentityV2 DebugNumericSummaryV2"
)
_TAKES_A_PART = op_kinds.names("Gather GatherV2 GatherNd Slice StridedSlice")


def is_meaningful(op_type: str, slot: int) -> bool:
    """Batch normalisation leaves its other outputs uninitialised at times."""
    return slot == 0 or not op_type.startswith("FusedBatchNorm") or ("Grad" in op_type and slot < 3)


def only_moves(op_type: str) -> bool:
    return op_type in _MOVES or bool(op_kinds.variables_written(op_type))


def float_outputs(member: Member) -> list[Tensor]:
    tensors = member.outputs
    return [t for t in tensors if t.site.dtype in FLOATS and is_meaningful(member.op.type, t.site.slot)]


def worth_probing(members: Sequence[Member]) -> set[Member]:
    """A parameter of which only a part is ever taken may be a whole data set, so the parts are probed instead."""
    live = [member for member in members if member.live]
    sliced = {member.inputs[0][0] for member in live if member.op.type in _TAKES_A_PART}
    skipped = {member for member in sliced if member.node is None and not _is_used_whole(member, live)}
    return {member for member in live if member not in skipped and not only_moves(member.op.type)}


def _is_used_whole(parameter: Member, live: Sequence[Member]) -> bool:
    """A loop hands on the values that do not change, which is no use of them."""
    results = parameter.graph.results
    users = (member for member in live if any(producer is parameter for producer, _ in member.inputs))
    return any(
        user.op.type not in _TAKES_A_PART | op_kinds.IGNORES_VALUES and user.op.name not in results for user in users
    )


def needs_counts(member: Member) -> bool:
    """Whether an explanation would quote this op's counts. They are taken only when its result is bad."""
    op = member.op
    if member.node is None:
        return member.graph.owner is None
    if op.type == "Cast":
        return _size(member.outputs[0].site.dtype) < _size(member.inputs[0][0].source.outputs[0].dtype)
    if op.type in op_kinds.DIVISIONS and member.inputs[1][0].op.type == "Const":
        return False
    is_quoted = op.type in op_kinds.RISKY or op.type in op_kinds.SOFTMAXES or op_kinds.is_entry(op.type)
    return is_quoted and not in_optimizer(op.frames)  # An optimizer's ops are many, and large.


def _size(dtype: Any) -> int:
    return int(dtype.size) if dtype in FLOATS else 0
