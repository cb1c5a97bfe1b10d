"""What ATen's ops do with NaN and Inf. An op's inputs are its tensors, and the Python numbers that stand for one."""

from __future__ import annotations

import functools

from ..formulas import Family, Formula
from ..kinds import Activation, OpKind, Role

# The recorder's own ops, for what ATen does by sharing memory, or does not do at all.
READ, WRITE, BATCH, CONSTANT, PART, ASSEMBLED = "parameter", "assign", "batch", "constant", "slice", "slice_scatter"
DETACH, CHECK, DECISION, KEPT, COMPILED, UNSEEN = "detach", "isfinite", "all", "keep", "compiled", "custom kernel"


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOFTMAXES = names("_softmax softmax _masked_softmax")
BATCH_NORMS = names("native_batch_norm cudnn_batch_norm miopen_batch_norm _native_batch_norm_legit batch_norm")
_DIVISIONS = names("div divide true_divide floor_divide remainder fmod addcdiv")
_PRODUCTS = names("mm bmm addmm baddbmm addbmm mv addmv dot vdot matmul linear einsum _addmm_activation _trilinear")
_FACTORIZATIONS = names(
    "linalg_inv_ex _linalg_solve_ex linalg_solve_triangular triangular_solve cholesky_solve cholesky_inverse "
    "linalg_lstsq linalg_lu_factor_ex linalg_lu_solve linalg_qr _linalg_svd _linalg_eigh linalg_eig _linalg_slogdet "
    "linalg_pinv"
)
_SELECTS = names("where masked_fill")
_PICKS_BY_VALUE = names(
    "relu clamp clamp_min clamp_max hardtanh threshold maximum minimum fmax fmin max min amax amin topk sort median "
    "kthvalue max_pool2d_with_indices max_pool3d_with_indices adaptive_max_pool2d nan_to_num"
)
_LOOKUPS = names("embedding index index_select gather take masked_select")
# Every element of the inputs is in the result, and nothing else but 0.
REARRANGES = names("clone cat stack repeat flip roll _unsafe_view unsafe_split select_backward slice_backward")
_COPIES = (
    REARRANGES
    | _PICKS_BY_VALUE
    | _LOOKUPS
    | names(
        f"copy fill index_put _index_put_impl index_copy index_fill scatter masked_scatter triu tril diag_embed "
        f"constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d im2col contiguous "
        f"reshape upsample_nearest2d lift_fresh_copy {BATCH} {PART} {ASSEMBLED} {DETACH}"
    )
)
# Finite inputs give a finite result.
BOUNDED = (_COPIES - names("copy")) | names(
    "neg abs sign sgn sigmoid tanh gelu silu leaky_relu elu hardswish hardsigmoid erf sin cos floor ceil round "
    "_softmax threshold_backward hardtanh_backward leaky_relu_backward sigmoid_backward tanh_backward"
)
_MAKES_NAN = (
    _DIVISIONS
    | _FACTORIZATIONS
    | names(
        f"log log2 log10 log1p logit sqrt rsqrt pow acos asin acosh atanh erfinv special_ndtri digamma polygamma xlogy "
        f"special_xlog1py mean std var std_mean var_mean linalg_cholesky_ex {COMPILED}"
    )
    | {UNSEEN}
)
_MAKES_INF = (_MAKES_NAN - names("sqrt acos asin acosh mean std var std_mean var_mean")) | names(
    "reciprocal exp exp2 expm1 sinh cosh lgamma prod cumprod _ctc_loss"
)
_TYPES_BY_ROLE = {
    Role.CONSTANT: {CONSTANT},
    Role.READ: {READ},
    Role.WRITE: {WRITE},
    Role.FINITE_CHECK: {CHECK},
    Role.ALL_OR_ANY: {DECISION},
    Role.IDENTITY: names("clone"),
    Role.CAST: names("_to_copy to"),
    Role.SELECT: _SELECTS,
    Role.ADD: names("add"),
    Role.SUBTRACT: names("sub rsub"),
    Role.MULTIPLY: names("mul"),
    Role.MATMUL: _PRODUCTS,
    Role.DIVIDE: _DIVISIONS,
    Role.RECIPROCAL: names("reciprocal rsqrt"),
    Role.LOG: names("log log2 log10 log1p"),
    Role.EXP: names("exp exp2 expm1"),
    Role.SOFTMAX: SOFTMAXES,
    Role.LOG_SOFTMAX: names("_log_softmax log_softmax"),
    Role.TOTAL: names("sum mean nll_loss_forward nll_loss2d_forward"),
}
_ROLES = {op_type: role for role, op_types in _TYPES_BY_ROLE.items() for op_type in op_types}
_TYPES_BY_FORMULA = {
    Formula(Family.PRODUCT): names("prod cumprod"),
    Formula(Family.DIVIDE, operand=-1): _DIVISIONS,
    Formula(Family.RECIPROCAL): names("reciprocal"),
    Formula(Family.SQRT): names("sqrt"),
    Formula(Family.RSQRT): names("rsqrt"),
    Formula(Family.POWER): names("pow"),
    Formula(Family.LOG): names("log log2 log10"),
    Formula(Family.LOG, pole=-1): names("log1p"),
    Formula(Family.LOG, operand=-1): names("xlogy"),
    Formula(Family.LOG, operand=-1, pole=-1): names("special_xlog1py"),
    Formula(Family.EXP): names("exp exp2 expm1 sinh cosh"),
    Formula(Family.SOFTMAX): SOFTMAXES,
    Formula(Family.SIGMOID): names("sigmoid"),
    Formula(Family.TRIGONOMETRIC): names("sin cos tan"),
    Formula(Family.INVERSE_TRIGONOMETRIC): names("atan2 angle"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[-1, 1]"): names("acos asin"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="(-1, 1)"): names("atanh"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[1, Inf)"): names("acosh"),
    Formula(domain="(-1, 1)"): names("erfinv"),
    Formula(domain="(0, 1)"): names("logit special_ndtri"),
    Formula(Family.MEAN): names("mean nanmean mse_loss smooth_l1_loss huber_loss binary_cross_entropy"),
    Formula(Family.NORM): names("linalg_vector_norm norm _cdist_forward"),
    Formula(Family.LOOKUP): names("embedding"),
    Formula(Family.CTC): names("_ctc_loss _cudnn_ctc_loss"),
    Formula(Family.CHOLESKY): names("linalg_cholesky_ex"),
    Formula(Family.FACTORIZATION): _FACTORIZATIONS,
    Formula(Family.BATCH_NORM, operand=-1): BATCH_NORMS,
    Formula(Family.DEVIATION): names("std var std_mean var_mean"),
    Formula(Family.MEAN_OVER_LABELS): names("nll_loss_forward nll_loss2d_forward"),
}
_FORMULAS = {op_type: formula for formula, op_types in _TYPES_BY_FORMULA.items() for op_type in op_types}
_ACTIVATIONS = {
    **dict.fromkeys(("relu", "relu6"), Activation.RECTIFIER),
    **{"sigmoid": Activation.SIGMOID, "tanh": Activation.TANH, "_softmax": Activation.SOFTMAX},
}
_COLLECTIVES = {
    **dict.fromkeys(names("allreduce allreduce_coalesced all_reduce reduce"), "all-reduce"),
    **dict.fromkeys(names("allgather _allgather_base all_gather_into_tensor"), "all-gather"),
    **dict.fromkeys(names("reduce_scatter _reduce_scatter_base reduce_scatter_tensor"), "reduce-scatter"),
    **dict.fromkeys(names("alltoall alltoall_base"), "all-to-all"),
    "broadcast": "broadcast",
}


def plain_name(op_type: str) -> str:
    """An op in place, or on a list of tensors, is of the same kind as the plain one."""
    return op_type.removeprefix("_foreach_").removesuffix("_")


@functools.lru_cache(maxsize=1 << 12)
def kind_of(op_type: str) -> OpKind:
    name = plain_name(op_type)
    is_update_rule = name.startswith("_fused_") and "dropout" not in name
    role = Role.COLLECTIVE if name in _COLLECTIVES else _ROLES.get(name, Role.OTHER)
    family = Family.UPDATE_RULE if is_update_rule else Family.MULTIPLY if role is Role.MATMUL else Family.OTHER
    return OpKind(
        role,
        formula=_FORMULAS.get(name) or Formula(Family.MULTIPLY if name in ("mul", "addcmul") else family),
        makes_nan=name in _MAKES_NAN or is_update_rule,
        makes_inf=name in _MAKES_INF or is_update_rule,
        only_copies=name in _COPIES,
        takes_constants=name in names("fill clamp clamp_min clamp_max maximum minimum constant_pad_nd"),
        takes_ids=name in names("embedding nll_loss_forward nll_loss2d_forward"),
        is_linear_map=name.startswith(("convolution", "mkldnn_rnn", "_cudnn_rnn")) and "backward" not in name,
        is_affine=name in ("addmm", "linear"),
        picks_by_value=name in _PICKS_BY_VALUE,
        is_rectifier=name == "relu",
        activation=_ACTIVATIONS.get(name),
        is_stepwise=name in names("round floor ceil trunc sign sgn argmax argmin eq ne lt le gt ge topk sort"),
        is_random=name in names("bernoulli native_dropout normal uniform multinomial exponential"),
        stops_gradient=name == DETACH,
        stops_on_purpose=name == DETACH,
        gives_batch=name == BATCH,
        is_entry=name == ASSEMBLED,  # What no op has put there is data, or memory that was never set.
        only_stores=name == WRITE,
        collective=_COLLECTIVES.get(name, ""),
    )
