"""What the recorder has to know of an op, worked out once from its schema."""

from __future__ import annotations

import enum
import functools
from typing import Any, NamedTuple

from ...dialects.kinds import OpKind, Role
from ...dialects.pytorch import op_kinds
from ...dialects.pytorch.op_kinds import names
from . import internals

_ALLOCATES = names("empty empty_like empty_strided new_empty new_empty_strided empty_permuted")
# Nothing of an input's values goes into their results.
_IGNORED = names(
    "zeros ones full arange linspace eye rand randn randint randperm ones_like full_like rand_like "
    "randn_like randint_like new_zeros new_ones new_full scalar_tensor _local_scalar_dense is_same_size equal allclose "
    "record_stream _assert_async _linalg_check_errors isnan isinf any all barrier monitored_barrier _unsafe_view "
    "unsafe_split _reshape_alias"
)
_OVERWRITES = names("copy fill zero normal uniform bernoulli random exponential geometric cauchy log_normal")
# Their later results are for the gradient, and may rightly hold Inf or memory that was never set.
_SAVES_FOR_GRADIENT = ("native_", "_native_", "_scaled_dot", "_flash_", "_efficient_", "cudnn_", "miopen_", "nll_loss")
_SAVES_FOR_GRADIENT += ("_ctc_loss", "_cudnn_ctc", "log_sigmoid_forward", "_batch_norm", "_embedding_bag")  # type: ignore[assignment]
_RECURRENT = names("mkldnn_rnn_layer _cudnn_rnn miopen_rnn")
# A number that is an op's operand. Any other counts only if it is not finite.
_OPERANDS = ("other", "exponent", "self")


class Way(enum.Enum):
    COMPUTES = enum.auto()
    IGNORED = enum.auto()
    VIEWS = enum.auto()
    ALLOCATES = enum.auto()
    COMMUNICATES = enum.auto()


class Parameter(NamedTuple):
    position: int
    name: str
    is_read: bool
    is_written: bool
    is_operand: bool


class OpFacts(NamedTuple):
    name: str
    way: Way
    kind: OpKind
    parameters: tuple[Parameter, ...] = ()  # Those that may be tensors, or numbers in their place.
    results: int | None = None  # How many of them mean something. None for all.
    is_bounded: bool = False
    rearranges: bool = False
    is_foreach: bool = False  # It is one op for each position of its lists.
    statistics: tuple[Parameter, ...] = ()  # Which it updates, though its schema does not say so.
    training_flag: int = 0
    written: tuple[Parameter, ...] = ()


@functools.cache
def facts_of(op: Any) -> OpFacts:
    if (schema := internals.schema_of(op)) is None:
        return OpFacts(op.name(), Way.IGNORED, op_kinds.kind_of(""))
    namespace, _, name = schema.name.partition("::")
    kind, plain = op_kinds.kind_of(name), op_kinds.plain_name(name)
    if namespace in ("profiler", "prim") or name in _IGNORED or (namespace == "c10d" and not kind.collective):
        return OpFacts(name, Way.IGNORED, kind)
    if name in _ALLOCATES:
        return OpFacts(name, Way.ALLOCATES, kind)
    if op.is_view or any(tag.name == "inplace_view" for tag in op.tags):
        return OpFacts(name, Way.VIEWS, kind)
    parameters = tuple(filter(None, (_parameter(*one, plain) for one in enumerate(schema.arguments))))
    if namespace == "c10d":
        return OpFacts(name, Way.COMMUNICATES, kind, parameters)
    is_forward, statistics = "backward" not in name, ()
    results = 3 if name in _RECURRENT else 1 if is_forward and name.startswith(_SAVES_FOR_GRADIENT) else None
    if name in op_kinds.BATCH_NORMS:
        statistics = tuple(one for one in parameters if one.name.startswith("running_"))  # type: ignore[assignment]
    elif not is_forward:
        parameters = tuple(one for one in parameters if not one.name.startswith(("running_", *_SAVED)))
    return OpFacts(
        name,
        Way.COMPUTES,
        kind,
        parameters,
        results,
        is_bounded=plain in op_kinds.BOUNDED and kind.role is not Role.CAST,
        rearranges=plain in op_kinds.REARRANGES,
        is_foreach=name.startswith(("_foreach_", "_amp_foreach_")),
        statistics=statistics,
        written=tuple(one for one in parameters if one.is_written),
        training_flag=next((place for place, one in enumerate(schema.arguments) if one.name == "training"), 0),
    )


_SAVED = ("logsumexp", "workspace", "reserve", "log_alpha", "save_", "mean", "rstd", "buffer", "total_weight", "philox")


def _parameter(position: int, argument: Any, op_name: str) -> Parameter | None:
    kind = str(argument.type)
    if "Tensor" not in kind and "number" not in kind:
        return None
    is_written = argument.alias_info is not None and argument.alias_info.is_write
    is_read = not (is_written and (argument.kwarg_only or op_name in _OVERWRITES))
    return Parameter(position, argument.name, is_read, is_written, argument.name in _OPERANDS)
