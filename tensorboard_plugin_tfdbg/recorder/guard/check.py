"""Finds NaN and Inf in a step's results and variables. They are reduced on their devices, and one vector is fetched."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from ...formats.health import BAD, NAN, NEG_INF, POS_INF, flags_of, health_of_array
from ...store.columns import Array
from .. import internals
from ..eager import health_of_tensor
from ..instrument.selection import FLOATS
from ..internals import tf
from .internals import caller_of
from .journal import leaves
from .state import State

Place = Literal["result", "variable"]
_Key = tuple[Place, int]
_KINDS = (NAN, NEG_INF, POS_INF)
_SIGNATURES_KEPT = 8
# Kernels that are not deterministic differ in the last places of a number, and that is no difference of note.
_TOLERANCE, _LAST_PLACES, _NEGLIGIBLE_NORM = 1e-4, 4, 1e-4
_EPSILONS = {tf.float16: 2.0**-10, tf.bfloat16: 2.0**-7}


class Mark(NamedTuple):
    place: Place
    key: int  # The result's position, or the id of the variable's handle.
    kind: int  # One flag.


Marks = set[Mark]


def marks_in(place: Place, flags: Mapping[int, int]) -> Marks:
    return {Mark(place, key, kind) for key, own in flags.items() for kind in _KINDS if own & kind}


class _Operand(NamedTuple):
    key: _Key
    dtype: Any
    device: str
    is_exact: bool  # It gives one number for each kind of bad value. Others give half their sum of squares.


class _Plan(NamedTuple):
    operands: list[_Operand]  # In the order of the vector.
    starts: Array
    is_exact: Array
    reduce: Callable[..., Any]


class Reading(NamedTuple):
    marks: Marks
    plan: _Plan | None = None
    vector: Array = np.empty(0)

    def differs_from(self, other: Reading) -> bool:
        """Whether the variables' sizes do, by more than rounding."""
        own, theirs = self._norms(), other._norms()
        for operand in own.keys() & theirs.keys():
            tolerance = max(_TOLERANCE, _LAST_PLACES * _EPSILONS.get(operand.dtype, 0))
            if not np.isclose(own[operand], theirs[operand], tolerance, _NEGLIGIBLE_NORM, equal_nan=True):
                return True
        return False

    def _norms(self) -> dict[_Operand, float]:
        pairs = zip(self.plan.operands, np.sqrt(self.vector[self.plan.starts]), strict=True) if self.plan else ()
        return {operand: norm for operand, norm in pairs if operand.key[0] == "variable" and not operand.is_exact}


class Check:
    def __init__(self, state: State) -> None:
        self._state = state
        self._revision = -1
        self._variables: dict[int, Any] = {}
        self._plans: dict[object, _Plan] = {}
        self._exact: set[_Key] = set()
        self._suspects: set[_Key] = set()

    def __call__(self, results: Any = None) -> Reading:
        if self._revision != self._state.revision:
            self._revision, self._variables, self._plans = self._state.revision, self._state.written_floats(), {}
        found = dict(enumerate(leaves(results)))
        tensors = {key: leaf for key, leaf in found.items() if isinstance(leaf, tf.Tensor) and leaf.dtype in FLOATS}
        marks = marks_in("result", {key: _flags_on_host(leaf) for key, leaf in found.items() if key not in tensors})
        handles = [variable.handle() for variable in self._variables.values()]
        if any(handle is None for handle in handles):  # The step made a variable, and dropped it.
            self._state.drop_freed()
            return self(results)
        if not handles and not tensors:
            return Reading(marks)
        plan = self._plan_for(tensors)
        vector = internals.array_of(plan.reduce(*handles, *tensors.values()))
        self._suspects = set()
        for index in np.flatnonzero(plan.is_exact | ~np.isfinite(vector[plan.starts])).tolist():
            (place, key), start = plan.operands[index].key, plan.starts[index]
            if plan.is_exact[index]:
                flags = sum(kind for kind, is_there in zip(_KINDS, vector[start:], strict=False) if is_there)
            else:  # The squares may just have overflowed.
                self._suspects.add((place, key))
                flags = flags_of(health_of_tensor(tensors[key] if place == "result" else self._state.read([key])[key]))
            marks |= marks_in(place, {key: flags & BAD})
        return Reading(marks, plan, vector)

    def accept(self) -> None:
        """What needed a second look last time is healthy, such as a mask. From now on the first look will do."""
        if self._suspects:
            self._exact, self._suspects, self._plans = self._exact | self._suspects, set(), {}

    def _plan_for(self, tensors: dict[int, Any]) -> _Plan:
        signature = tuple((key, tensor.dtype, tensor.device) for key, tensor in tensors.items())
        if signature not in self._plans:
            if len(self._plans) >= _SIGNATURES_KEPT:
                self._plans.clear()
            variables = ((key, variable.dtype, variable.device) for key, variable in self._variables.items())
            self._plans[signature] = _planned(
                [*self._operands("variable", variables), *self._operands("result", signature)]
            )
        return self._plans[signature]

    def _operands(self, place: Place, described: Iterable[tuple[int, Any, str]]) -> list[_Operand]:
        return [_Operand((place, key), dtype, device, (place, key) in self._exact) for key, dtype, device in described]


def _planned(operands: Sequence[_Operand]) -> _Plan:
    groups: dict[tuple[str, Any], list[int]] = {}
    for position, operand in enumerate(operands):
        groups.setdefault((operand.device, _wide(operand.dtype)), []).append(position)

    def reduce(*tensors: Any) -> Any:
        vectors = []
        for (device, _), positions in groups.items():
            with tf.device(device):
                numbers = [number for i in positions for number in _reduced(operands[i], tensors[i])]
                vectors.append(tf.cast(tf.raw_ops.Pack(values=numbers), tf.float64))
        with tf.device(operands[0].device):
            return tf.concat(vectors, 0)

    specs = [
        tf.TensorSpec([], tf.resource) if one.key[0] == "variable" else tf.TensorSpec(None, one.dtype)
        for one in operands
    ]
    function = tf.function(reduce, specs, autograph=False).get_concrete_function()
    ordered = [operands[position] for positions in groups.values() for position in positions]
    is_exact = np.array([operand.is_exact for operand in ordered])
    widths = np.where(is_exact, len(_KINDS), 1)
    return _Plan(ordered, widths.cumsum() - widths, is_exact, caller_of(function))


def _wide(dtype: Any) -> Any:
    return tf.float32 if dtype.size == 2 else dtype.real_dtype


def _reduced(operand: _Operand, tensor: Any) -> list[Any]:
    value = tf.raw_ops.ReadVariableOp(resource=tensor, dtype=operand.dtype) if operand.key[0] == "variable" else tensor
    value = tf.stack([tf.math.real(value), tf.math.imag(value)]) if operand.dtype.is_complex else value
    value = tf.cast(value, _wide(operand.dtype))
    if not operand.is_exact:
        return [tf.raw_ops.L2Loss(t=value)]
    value = tf.reshape(value, [-1])
    kinds = tf.math.is_nan(value), tf.equal(value, -np.inf), tf.equal(value, np.inf)
    return [tf.cast(tf.reduce_any(kind, 0), value.dtype) for kind in kinds]


def _flags_on_host(leaf: Any) -> int:
    if isinstance(leaf, float | np.ndarray | np.generic) and np.asarray(leaf).dtype.kind in "fc":
        return flags_of(health_of_array(np.asarray(leaf), ""))
    return 0
