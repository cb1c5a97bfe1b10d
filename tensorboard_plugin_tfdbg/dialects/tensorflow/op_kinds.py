"""What ops do with NaN and Inf. These tables say how a value can travel, never whether it does harm."""

from __future__ import annotations

import functools
import re

from ...formats.tf1.op_types import parts_of
from ..formulas import Family, Formula
from ..kinds import Activation, OpKind, Role


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The types of ops that workers run together begin with one of these.
COLLECTIVES = ("CollectiveReduce", "CollectiveGather", "CollectiveBcast", "CollectiveAllToAll")
_COLLECTIVE_NAMES = dict(zip(COLLECTIVES, ("all-reduce", "all-gather", "broadcast", "all-to-all"), strict=True))
PLACEHOLDERS = names("Placeholder PlaceholderV2")
CALLS = names("PartitionedCall StatefulPartitionedCall")  # Only our own recorder has a record of these.
BRANCHES = CALLS | names("If StatelessIf Case StatelessCase")  # A call is a branch that is always taken.
LOOPS = names("While StatelessWhile")
SELECTS = names("Select SelectV2")
SOFTMAXES = names("Softmax LogSoftmax SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits")
DIVISIONS = names("RealDiv Div FloorDiv TruncateDiv FloorMod Mod TruncateMod Xdivy")
FINITE_CHECKS = names("IsFinite IsNan IsInf")
READS = names("ReadVariableOp ResourceGather ResourceGatherNd VariableV2")
FACTORIZATIONS = names(
    "Cholesky MatrixInverse MatrixSolve MatrixTriangularSolve MatrixSolveLs MatrixSquareRoot Lu Qr Svd "
    "SelfAdjointEigV2 Eig LogMatrixDeterminant TridiagonalSolve"
)
GRADIENT_SCOPE = re.compile(r"(^|/)gradient(_tape|s(_\d+)?)/")  # In the name of an op.
BATCHES = names("IteratorGetNext IteratorGetNextSync OptionalGetValue MultiDeviceIteratorGetNextFromShard")
_ITERATORS = BATCHES | names("DeserializeSparse RaggedTensorFromVariant")
# Their values come from files, Python or other machines.
_ENTRIES = re.compile(r"(Eager)?PyFunc|Restore|Decode|Parse|StringToNumber|QueueDequeue|Collective|_?Recv|LookupTable")

SUMMARIES = names(
    "WriteSummary WriteScalarSummary WriteHistogramSummary ScalarSummary HistogramSummary TensorSummary TensorSummaryV2"
)
MEDIA_SUMMARIES = names("ImageSummary AudioSummary AudioSummaryV2 WriteImageSummary WriteAudioSummary")
_READS_ONLY_SHAPE = names(
    "Shape ShapeN Size Rank ZerosLike OnesLike VariableShape BroadcastGradientArgs TensorListLength "
    "TensorListElementShape"
)
# Their results say nothing of their inputs' values, or are no numbers.
IGNORES_VALUES = (
    FINITE_CHECKS
    | SUMMARIES
    | MEDIA_SUMMARIES
    | _READS_ONLY_SHAPE
    | names(
        "Less LessEqual Greater GreaterEqual Equal NotEqual ApproximateEqual ArgMax ArgMin "
        "InTopK InTopKV2 Where StringFormat AsString Assert OptionalHasValue VarIsInitializedOp"
    )
)
# Each element of the result is an element of an input.
_COPIES = (
    SELECTS
    | PLACEHOLDERS
    | BRANCHES
    | LOOPS
    | names(
        "Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape CheckNumerics CheckNumericsV2 Reshape "
        "ExpandDims Squeeze Transpose Tile BroadcastTo Fill Pad PadV2 MirrorPad Slice StridedSlice StridedSliceGrad "
        "Gather GatherV2 GatherNd ConcatV2 Pack Unpack Split SplitV ReverseV2 Roll OneHot MatrixBandPart "
        "MatrixDiagV3 MatrixDiagPartV3 MatrixSetDiagV3 TensorScatterUpdate TopKV2 Maximum Minimum Max Min ClipByValue "
        "Relu MaxPool Switch Merge Enter Exit NextIteration PlaceholderWithDefault OptionalFromValue"
    )
)
_STOPS_GRADIENT = IGNORES_VALUES | names(
    "StopGradient PreventGradient Round Rint Floor Ceil FloorDiv TruncateDiv PyFunc PyFuncStateless"
)
_ACTIVATIONS = {
    **dict.fromkeys(("Relu", "Relu6"), Activation.RECTIFIER),
    **{"Sigmoid": Activation.SIGMOID, "Tanh": Activation.TANH, "Softmax": Activation.SOFTMAX},
}
_PICKS_BY_VALUE = names("TopKV2 Maximum Minimum Max Min ClipByValue Relu MaxPool")
_STEPWISE = names(
    "Less LessEqual Greater GreaterEqual Equal NotEqual ArgMax ArgMin InTopK InTopKV2 Where Sign Floor Ceil Round Rint "
    "FloorDiv FloorMod Multinomial StatelessMultinomial"
)
_RANDOM = re.compile(r"(Stateless)?(Random(Uniform|StandardNormal|Normal|Gamma|Poisson|Binomial)|TruncatedNormal)")
# They hold values from many iterations.
_CONTAINERS = re.compile(r"TensorList|TensorArray|Stack(Push|Pop)|Optional")
# A Python number among their inputs is a fill value or a bound.
TAKES_CONSTANTS = SELECTS | names("Fill PadV2 Maximum Minimum ClipByValue OneHot MatrixDiagV3 BroadcastTo")
# A finite result proves that every input was finite.
PASSES_EVERYTHING = names(
    "Add AddV2 AddN Sub Mul Neg Abs Square SquaredDifference Sqrt Log Sum Mean MatMul BatchMatMulV2 BiasAdd Cast "
    "Reshape ExpandDims Squeeze Transpose ConcatV2 Pack"
)

# Ordinary finite inputs are enough for these to make NaN, or Inf. Others would need huge ones.
_MAKES_NAN = (
    DIVISIONS
    | FACTORIZATIONS
    | names(
        "Log Log1p Sqrt Rsqrt Pow Acos Asin Acosh Atanh Erfinv Ndtri Digamma Polygamma Igamma Igammac Betainc Zeta "
        "Xlogy Xlog1py SqrtGrad RsqrtGrad"
    )
)
_MAKES_INF = (
    DIVISIONS
    | FACTORIZATIONS
    | names(
        "Log Log1p Rsqrt Reciprocal Inv Pow Exp Expm1 Sinh Cosh Atanh Erfinv Ndtri Lgamma Digamma Xlogy Xlog1py "
        "SqrtGrad RsqrtGrad Prod Cumprod"
    )
)
RISKY = _MAKES_NAN | _MAKES_INF

_FIRST_ONLY = names(
    "Reshape ExpandDims Transpose Tile BroadcastTo Pad MirrorPad Slice StridedSlice Gather GatherV2 GatherNd "
    "SplitV ReverseV2 Roll MatrixBandPart MatrixDiagPartV3 TopKV2 Sum Mean Prod Max Min Cumsum Cumprod "
    "EuclideanNorm SegmentSum SegmentMean UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin Switch "
    "SparseSoftmaxCrossEntropyWithLogits TensorListGetItem TensorListStack TensorListPopBack TensorListFromTensor "
    "TensorListGather TensorListConcatV2 ResizeBilinear"
)
_VALUE_INPUTS = {
    **dict.fromkeys(_FIRST_ONLY, slice(1)),
    **dict.fromkeys((*SELECTS, "Conv2DBackpropInput"), slice(1, 3)),
    **dict.fromkeys(names("Fill Split ScatterNd"), slice(1, 2)),
    **dict.fromkeys(
        names("PadV2 TensorListSetItem TensorScatterUpdate TensorScatterAdd Conv2DBackpropFilter"), slice(0, 3, 2)
    ),
    "ConcatV2": slice(-1),
    "OneHot": slice(2, 4),
    "StridedSliceGrad": slice(4, 5),
}
_NO_VALUE_INPUTS = re.compile(
    r"(Stateless)?(Random|Truncated)|EmptyTensorList|TensorListReserve|Range|.*Iterator|CollectiveBcastRecv"
)

_WRITES = re.compile(
    r"Assign(Add|Sub)?(VariableOp)?$|(Resource)?(Sparse)?Apply|(Resource)?Scatter(Nd)?(Update|Add|Sub|Mul|Div|Min|Max)$"
    r"|ResourceStridedSliceAssign$"
)
# How many leading inputs of a fused optimizer op are variables: the weights and their state.
_VARIABLES_WRITTEN = (
    ("CenteredRMSProp|Amsgrad", 4),
    ("Adam|AdaMax|Adadelta|RMSProp|Ftrl|AdagradDA", 3),
    ("Adagrad|Momentum|Sign", 2),
)


_TYPES_BY_ROLE = {
    Role.CONSTANT: names("Const"),
    Role.PLACEHOLDER: PLACEHOLDERS,
    Role.IDENTITY: names("Identity"),
    Role.CAST: names("Cast"),
    Role.SELECT: SELECTS,
    Role.CALL: CALLS,
    Role.BRANCH: BRANCHES - CALLS,
    Role.LOOP: LOOPS,
    Role.MERGE: names("Merge"),
    Role.PYTHON: names("EagerPyFunc"),
    Role.READ: READS,
    Role.FINITE_CHECK: FINITE_CHECKS,
    Role.ALL_OR_ANY: names("All Any"),
    Role.ADD: names("Add AddV2"),
    Role.SUBTRACT: names("Sub"),
    Role.MULTIPLY: names("Mul"),
    Role.MATMUL: names("MatMul BatchMatMulV2 Einsum"),
    Role.DIVIDE: DIVISIONS,
    Role.RECIPROCAL: names("Reciprocal Inv Rsqrt"),
    Role.LOG: names("Log Log1p"),
    Role.EXP: names("Exp Expm1"),
    Role.SOFTMAX: SOFTMAXES - {"LogSoftmax"},
    Role.LOG_SOFTMAX: names("LogSoftmax"),
    Role.TOTAL: names("Sum Mean"),
}
_ROLES = {op_type: role for role, op_types in _TYPES_BY_ROLE.items() for op_type in op_types}
_TYPES_BY_FORMULA = {
    Formula(Family.MULTIPLY): names("Einsum"),
    Formula(Family.PRODUCT): names("Prod Cumprod"),
    Formula(Family.DIVIDE, operand=-1): DIVISIONS,
    Formula(Family.RECIPROCAL): names("Reciprocal Inv"),
    Formula(Family.SQRT): names("Sqrt"),
    Formula(Family.RSQRT): names("Rsqrt"),
    Formula(Family.POWER): names("Pow"),
    Formula(Family.LOG): names("Log"),
    Formula(Family.LOG, pole=-1): names("Log1p"),
    Formula(Family.LOG, operand=-1): names("Xlogy"),
    Formula(Family.LOG, operand=-1, pole=-1): names("Xlog1py"),
    Formula(Family.EXP): names("Exp Expm1 Sinh Cosh"),
    Formula(Family.SOFTMAX): names("Softmax"),
    Formula(Family.SIGMOID): names("Sigmoid"),
    Formula(Family.TRIGONOMETRIC): names("Sin Cos Tan"),
    Formula(Family.INVERSE_TRIGONOMETRIC): names("Atan2"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[-1, 1]"): names("Acos Asin"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="(-1, 1)"): names("Atanh"),
    Formula(Family.INVERSE_TRIGONOMETRIC, domain="[1, Inf)"): names("Acosh"),
    Formula(domain="(-1, 1)"): names("Erfinv"),
    Formula(domain="(0, 1)"): names("Ndtri"),
    Formula(Family.MEAN): names("Mean SegmentMean FusedBatchNormV3 FusedBatchNorm"),
    Formula(Family.LABEL_LOSS): names("SparseSoftmaxCrossEntropyWithLogits"),
    Formula(Family.LOOKUP): names("Gather GatherV2 GatherNd"),
    Formula(Family.CTC): names("CTCLoss CTCLossV2"),
    Formula(Family.NORM): names("EuclideanNorm"),
    Formula(Family.CHOLESKY): names("Cholesky"),
    Formula(Family.FACTORIZATION): FACTORIZATIONS - {"Cholesky"},
}
_FORMULAS = {op_type: formula for formula, op_types in _TYPES_BY_FORMULA.items() for op_type in op_types}
_UPDATE_RULE = OpKind(makes_nan=True, makes_inf=True)


@functools.lru_cache(maxsize=1 << 14)
def kind_of(op_type: str) -> OpKind:
    role, inputs, written = _ROLES.get(op_type, Role.OTHER), _VALUE_INPUTS.get(op_type), variables_written(op_type)
    if written:
        role, inputs = Role.WRITE, slice(-1, None) if "Scatter" in op_type or "Slice" in op_type else None
    elif is_collective(op_type):
        role, inputs = Role.COLLECTIVE, slice(1)
    elif is_container(op_type):
        role = Role.CONTAINER
    parts = tuple(kind_of(part) for part in parts_of(op_type) if part != op_type)
    return OpKind(
        role,
        formula=_formula_of(op_type),
        inputs=slice(0) if _NO_VALUE_INPUTS.match(op_type) else inputs,
        makes_nan=op_type in _MAKES_NAN,
        makes_inf=op_type in _MAKES_INF,
        parts=(_UPDATE_RULE,) if "Apply" in op_type else parts,
        only_copies=op_type in _COPIES,
        pairs_slots=op_type == "IdentityN",
        passes_everything=op_type in PASSES_EVERYTHING,
        ignores_values=op_type in IGNORES_VALUES,
        takes_constants=op_type in TAKES_CONSTANTS,
        takes_ids=op_type in ("ResourceGather", "OneHot"),
        is_linear_map=op_type.startswith(("Conv2D", "Conv3D", "Depthwise")),
        is_affine=op_type == "BiasAdd",
        picks_by_value=op_type in _PICKS_BY_VALUE,
        is_rectifier=op_type == "Relu",
        activation=_ACTIVATIONS.get(op_type),
        stops_gradient=op_type in _STOPS_GRADIENT,
        stops_on_purpose=op_type == "StopGradient",
        reads_only_shape=op_type in _READS_ONLY_SHAPE,
        is_stepwise=op_type in _STEPWISE,
        is_random=bool(_RANDOM.match(op_type)),
        gives_batch=op_type in BATCHES,
        reads_dataset=reads_dataset(op_type),
        is_entry=is_entry(op_type),
        is_variable=op_type == "VariableV2",
        variables_written=written,
        only_stores=only_stores(op_type),
        collective=next((name for prefix, name in _COLLECTIVE_NAMES.items() if op_type.startswith(prefix)), ""),
    )


def _formula_of(op_type: str) -> Formula:
    family = Family.UPDATE_RULE if "Apply" in op_type else Family.MULTIPLY if "Mul" in op_type else Family.OTHER
    return _FORMULAS.get(op_type) or Formula(family)


@functools.cache
def variables_written(op_type: str) -> int:
    if not _WRITES.match(op_type):
        return 0
    return next((count for pattern, count in _VARIABLES_WRITTEN if re.search(pattern, op_type)), 1)


def only_stores(op_type: str) -> bool:
    """A write that computes nothing."""
    return op_type.endswith(("Assign", "AssignVariableOp", "Update"))


def is_collective(op_type: str) -> bool:
    """Its result also holds what other workers gave to their own."""
    return op_type.startswith(COLLECTIVES)


def reads_dataset(op_type: str) -> bool:
    return op_type in _ITERATORS or "Dataset" in op_type


def is_entry(op_type: str) -> bool:
    return reads_dataset(op_type) or bool(_ENTRIES.match(op_type))


def is_container(op_type: str) -> bool:
    return bool(_CONTAINERS.match(op_type))


@functools.cache
def only_copies(op_type: str) -> bool:
    return op_type in _COPIES or is_container(op_type)
