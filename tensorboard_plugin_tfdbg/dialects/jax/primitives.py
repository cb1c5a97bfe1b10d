"""What primitives do with NaN and Inf. These tables say how a value can travel, never whether it does harm."""

from __future__ import annotations

from ..formulas import Family, Formula
from ..kinds import Activation, OpKind, Role


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A jaxpr has no ops for these, so the recorder adds them. An UPDATE is the write of a weight that has a gradient.
ARGUMENT, RESULT, CONSTANT, READ, WRITE, UPDATE = "argument", "result", "constant", "read", "write", "update"
RELU = "relu"  # The `max` of a tensor and 0.

# Each element of the input is in the result.
REARRANGING = names(
    "reshape squeeze expand_dims transpose broadcast_in_dim rev copy stop_gradient name concatenate stack tile pvary "
    "sharding_constraint reshard mesh_cast layout_constraint device_put stage all_gather all_gather_invariant "
    "all_to_all"
)
PRODUCTS = names("dot_general conv_general_dilated ragged_dot_general")
COMPARISONS = names("eq ne lt le gt ge eq_to lt_to le_to argmax argmin")
PICKING = names("max min clamp relu reduce_max reduce_min reduce_window_max reduce_window_min cummax cummin top_k sort")
COPYING = (
    REARRANGING
    | PICKING
    | names(
        "slice dynamic_slice dynamic_update_slice pad split unstack scatter optimization_barrier pmax pmin ppermute"
    )
)
_FACTORIZATIONS = names(
    "lu triangular_solve custom_linear_solve tridiagonal_solve qr geqrf householder_product svd eigh eig schur"
)
_SPECIAL = names("erf_inv digamma polygamma igamma igammac regularized_incomplete_beta zeta")
_MAKES_NAN = _FACTORIZATIONS | _SPECIAL | names("cholesky sqrt rsqrt pow acos asin acosh atanh gather")
_MAKES_INF = _FACTORIZATIONS | _SPECIAL | names("pow sinh cosh atanh lgamma reduce_prod cumprod")
_STOPS_GRADIENT = COMPARISONS | names("stop_gradient round floor ceil sign is_finite")
_PASSES_EVERYTHING = names("add add_any sub mul neg abs square sqrt log reduce_sum dot_general")
_TYPES_BY_ROLE = {
    Role.CONSTANT: {CONSTANT},
    Role.PLACEHOLDER: {ARGUMENT},
    Role.IDENTITY: {RESULT},
    Role.READ: {READ},
    Role.WRITE: {WRITE, UPDATE},
    Role.CAST: names("convert_element_type"),
    Role.SELECT: names("select_n"),
    Role.CALL: names("shard_map"),
    Role.BRANCH: names("cond"),
    Role.LOOP: names("scan while"),
    Role.FINITE_CHECK: names("is_finite"),
    Role.ALL_OR_ANY: names("reduce_and reduce_or"),
    Role.ADD: names("add add_any"),
    Role.SUBTRACT: names("sub"),
    Role.MULTIPLY: names("mul"),
    Role.MATMUL: PRODUCTS,
    Role.DIVIDE: names("div rem"),
    Role.RECIPROCAL: names("rsqrt"),
    Role.LOG: names("log log1p"),
    Role.EXP: names("exp exp2 expm1"),
    Role.TOTAL: names("reduce_sum"),
}
_TYPES_BY_FORMULA = {
    Formula(Family.PRODUCT): names("reduce_prod cumprod"),
    Formula(Family.SQRT): names("sqrt"),
    Formula(Family.RSQRT): names("rsqrt"),
    Formula(Family.POWER): names("pow integer_pow"),
    Formula(Family.LOG, pole=-1): names("log1p"),
    Formula(Family.EXP): names("sinh cosh"),
    Formula(Family.SIGMOID): names("logistic"),
    Formula(Family.TRIGONOMETRIC): names("sin cos tan"),
    Formula(Family.INVERSE_TRIGONOMETRIC): names("atan2"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[-1, 1]"): names("acos asin"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="(-1, 1)"): names("atanh"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[1, Inf)"): names("acosh"),
    Formula(domain="(-1, 1)"): names("erf_inv"),
    Formula(Family.LOOKUP): names("gather"),
    Formula(Family.CHOLESKY): names("cholesky"),
    Formula(Family.FACTORIZATION): _FACTORIZATIONS,
}
_VALUE_INPUTS = {
    **dict.fromkeys(("gather", "dynamic_slice"), slice(1)),
    **dict.fromkeys(("scatter", "scatter-add", "scatter-mul", "scatter-min", "scatter-max"), slice(0, 3, 2)),
    "dynamic_update_slice": slice(2),
    "select_n": slice(1, None),
}
_ACTIVATIONS = {RELU: Activation.RECTIFIER, "logistic": Activation.SIGMOID, "tanh": Activation.TANH}
_ROLES = {op_type: role for role, op_types in _TYPES_BY_ROLE.items() for op_type in op_types}
_FORMULAS = {op_type: formula for formula, op_types in _TYPES_BY_FORMULA.items() for op_type in op_types}


def kind_of(op_type: str) -> OpKind:
    kind = OpKind(
        _ROLES.get(op_type, Role.OTHER),
        inputs=_VALUE_INPUTS.get(op_type),
        makes_nan=op_type in _MAKES_NAN,
        makes_inf=op_type in _MAKES_INF,
        only_copies=op_type in COPYING,
        pairs_slots=op_type in ("optimization_barrier", "sort", "device_put"),
        passes_everything=op_type in _PASSES_EVERYTHING,
        ignores_values=op_type in COMPARISONS,
        takes_constants=op_type in COPYING or op_type == "convert_element_type",
        takes_ids=op_type == "gather",
        picks_by_value=op_type in PICKING,
        is_rectifier=op_type == RELU,
        activation=_ACTIVATIONS.get(op_type),
        stops_gradient=op_type in _STOPS_GRADIENT,
        stops_on_purpose=op_type == "stop_gradient",
        is_stepwise=op_type in _STOPS_GRADIENT - {"stop_gradient", "is_finite"},
        is_random=op_type.startswith(("random_", "threefry")),
        is_entry=op_type in ("pure_callback", "io_callback"),
        only_stores=op_type == WRITE,
    )
    kind.formula = _FORMULAS.get(op_type, kind.formula)
    return kind
