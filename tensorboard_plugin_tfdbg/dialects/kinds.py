"""What an op, a graph or a stack frame is, in terms that hold for every framework."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import NamedTuple

from ..formats.health import HIDES_INF, INF, NAN, NAN_OR_INF, NEG_INF
from ..formats.progress_records import Stage
from .formulas import Family, Formula


class Role(enum.Enum):
    """What an op does. Any that has no role of its own is taken to compute with all of its inputs."""

    OTHER = enum.auto()
    CONSTANT = enum.auto()
    PLACEHOLDER = enum.auto()  # A function's parameter, or a value that is fed.
    IDENTITY = enum.auto()
    CAST = enum.auto()
    SELECT = enum.auto()
    CONTAINER = enum.auto()  # A list or a stack, which holds values from many iterations.
    CALL = enum.auto()
    BRANCH = enum.auto()
    LOOP = enum.auto()
    MERGE = enum.auto()  # Where branches or iterations meet that have no graphs of their own.
    PYTHON = enum.auto()  # Runs a Python function, whose own ops are recorded before it.
    READ = enum.auto()  # Of the variable that is its first input.
    WRITE = enum.auto()  # Its first inputs are the variables, and the others what it writes.
    COLLECTIVE = enum.auto()  # Its result also holds what other workers gave to their own.
    FINITE_CHECK = enum.auto()
    ALL_OR_ANY = enum.auto()  # After a finite check, it decides on a whole step.
    ADD = enum.auto()
    SUBTRACT = enum.auto()
    MULTIPLY = enum.auto()
    MATMUL = enum.auto()
    DIVIDE = enum.auto()
    RECIPROCAL = enum.auto()
    LOG = enum.auto()
    EXP = enum.auto()
    SOFTMAX = enum.auto()
    LOG_SOFTMAX = enum.auto()
    TOTAL = enum.auto()  # A sum or a mean, whose Inf is a loss or a statistic, and no longer a mask or a bound.


class Activation(enum.Enum):
    """A function whose slope is 0, or nearly, over much of its domain."""

    RECTIFIER = enum.auto()
    SIGMOID = enum.auto()
    TANH = enum.auto()
    SOFTMAX = enum.auto()


SOFTMAXES = (Role.SOFTMAX, Role.LOG_SOFTMAX)
_RUN_GRAPHS = (Role.CALL, Role.BRANCH, Role.LOOP)
_COPY = (*_RUN_GRAPHS, Role.PLACEHOLDER, Role.IDENTITY, Role.SELECT, Role.CONTAINER, Role.MERGE)
_FORMULAS = {
    **dict.fromkeys((Role.MULTIPLY, Role.MATMUL), Formula(Family.MULTIPLY)),
    Role.DIVIDE: Formula(Family.DIVIDE, operand=-1),
    Role.RECIPROCAL: Formula(Family.RECIPROCAL),
    Role.LOG: Formula(Family.LOG),
    Role.EXP: Formula(Family.EXP),
    Role.SOFTMAX: Formula(Family.SOFTMAX),
}
_IMPLIED = Formula()


@dataclass(eq=False, slots=True)
class OpKind:
    """How NaN and Inf can travel through a type of op, never whether they do harm. The role sets what it implies."""

    role: Role = Role.OTHER
    formula: Formula = _IMPLIED  # The rules for causes go by it.
    inputs: slice | None = None  # Those whose elements go into the result, unlike shapes and indices. None for all.
    makes_nan: bool = False  # From ordinary finite inputs. Any other op would need huge ones.
    makes_inf: bool = False
    parts: tuple[OpKind, ...] = ()  # Of a fused op.
    only_copies: bool = False  # Each element of the result is an element of an input.
    pairs_slots: bool = False  # Each output comes from the input at the same position.
    passes_everything: bool = False  # A finite result proves that every input was finite.
    ignores_values: bool = False  # The result says nothing of the inputs' values, or is no number.
    takes_constants: bool = False  # A Python number among its inputs is a fill value or a bound.
    takes_ids: bool = False  # One input holds labels or indices.
    is_linear_map: bool = False  # A product of matrices, or a convolution.
    is_affine: bool = False  # It may add a bias to one.
    picks_by_value: bool = False  # It copies those elements that are largest or smallest.
    is_rectifier: bool = False  # As relu is, it has a bound on one side only.
    activation: Activation | None = None
    stops_gradient: bool = False  # Its result may be a float, and yet no gradient passes it.
    stops_on_purpose: bool = False  # That is all that it is for.
    reads_only_shape: bool = False
    is_stepwise: bool = False  # The slightest change in an input can change the result altogether, as in a comparison.
    is_random: bool = False
    gives_batch: bool = False
    reads_dataset: bool = False
    is_entry: bool = False  # Its values come from datasets, files, Python or other machines.
    is_variable: bool = False  # A READ that is the variable itself, and so also shows a later update in place.
    variables_written: int = 0  # A fused optimizer op writes the weights and their state.
    only_stores: bool = False  # A WRITE that computes nothing.
    collective: str = ""  # What people call a COLLECTIVE.

    def __post_init__(self) -> None:
        role = self.role
        if self.formula is _IMPLIED:
            self.formula = _FORMULAS.get(role, _IMPLIED)
        self.makes_nan |= role in (Role.DIVIDE, Role.LOG)
        self.makes_inf |= role in (Role.DIVIDE, Role.LOG, Role.RECIPROCAL, Role.EXP)
        self.only_copies |= role in _COPY
        self.ignores_values |= role is Role.FINITE_CHECK
        self.takes_constants |= role is Role.SELECT
        self.is_linear_map |= role is Role.MATMUL
        self.is_affine |= role is Role.ADD
        self.takes_ids |= self.formula.family in (Family.LABEL_LOSS, Family.LOOKUP, Family.CTC)
        self.reads_dataset |= self.gives_batch
        self.is_entry |= self.reads_dataset or role in (Role.PYTHON, Role.COLLECTIVE)
        self.variables_written = self.variables_written or int(role is Role.WRITE)
        self.collective = self.collective or "all-reduce" * (role is Role.COLLECTIVE)
        if self.ignores_values or role is Role.READ:
            self.inputs = slice(0)

    @property
    def runs_graphs(self) -> bool:
        return self.role in _RUN_GRAPHS

    @property
    def is_risky(self) -> bool:
        return self.makes_nan or self.makes_inf

    @property
    def may_convert(self) -> bool:
        """Whether it can turn Inf into NaN, as in `Inf * 0`."""
        return self.role in (*SOFTMAXES, Role.DIVIDE, Role.MULTIPLY, Role.SUBTRACT, Role.MATMUL)

    def value_inputs(self, count: int) -> range:
        positions = range(self.variables_written, count)
        return positions if self.inputs is None else positions[self.inputs]

    def could_make(self, flags: int) -> bool:
        """Whether ordinary finite inputs could give this result."""
        itself = self.is_risky if flags & NAN_OR_INF else self.makes_nan if flags & NAN else self.makes_inf
        return itself or any(part.could_make(flags) for part in self.parts)

    def needs_finite_input(self, flags: int) -> bool:
        """Whether no NaN or Inf in an input could give this result, as with the -Inf of a log."""
        if self.role is Role.LOG:
            return flags & (NAN | INF) == NEG_INF
        return self.role is Role.RECIPROCAL and not flags & (NAN | NAN_OR_INF)

    def explains(self, position: int, input_flags: int, flags: int) -> bool:
        """Whether this input's NaN or Inf can be what is in the result."""
        if (input_flags | flags) & NAN_OR_INF or input_flags & flags & NAN:
            return True
        input_flags |= INF * bool(input_flags & HIDES_INF)
        if self.only_copies:
            return bool(input_flags & flags & INF)
        if self.role is Role.EXP:
            return bool(input_flags & INF & ~NEG_INF)
        if self.role is Role.DIVIDE and position == 1:
            return bool(input_flags & INF and flags & NAN)
        return bool(input_flags & INF)

    def converts(self, input_flags: int, flags: int) -> bool:
        """Whether it has turned Inf into something that nobody means to have."""
        if self.role is Role.TOTAL or self.role in SOFTMAXES:
            return True
        if flags & NAN_OR_INF:
            return self.may_convert
        return bool(flags & NAN and not input_flags & NAN)


class GraphKind(NamedTuple):
    """What a graph's name tells."""

    in_dataset: bool = False  # An input pipeline runs it.
    only_hands_on: bool = False  # It belongs to a pipeline, but is no stage of it.
    is_loop_body: bool = False
    is_dataset_loop_body: bool = False  # Of `for batch in dataset`.


class FrameKind(NamedTuple):
    """What a frame of the framework's own code says of the ops below it."""

    stage: Stage | None = None  # It is a method such as `fit` or `predict`.
    takes_gradient: bool = False
    calls_gradient_function: bool = False  # It lies between that and the function that differentiates one op.
    in_optimizer: bool = False
    in_metric: bool = False
    in_callback: bool = False
    in_loss_scaling: bool = False
    in_rate_schedule: bool = False  # It works out the learning rate.
    in_dropout: bool = False  # Where the ops that draw its mask are not recorded.
    in_py_function: bool = False  # It calls the function of a PYTHON op.
    in_smooth_activation: bool = False  # Such as swish, whose inner sigmoid saturates where the whole does not.
    sets_weights: bool = False  # A model or a checkpoint gives variables their values.
    computes: Family | None = None  # It spells out, in several ops, a formula such as a softmax.
