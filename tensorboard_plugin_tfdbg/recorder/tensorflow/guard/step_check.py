"""Finds NaN and Inf in a step's results and variables. They are reduced on their devices, and one vector is fetched."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ....formats.health import BAD, NAN, flags_of, health_of_array
from ....store.index.columns import Array
from ...guard.interface import KINDS, BadValues, CheckResult, Place, bad_values_in
from .. import internals
from ..instrument.measuring import health_of_tensor
from ..instrument.nodes import Nodes, copy_name
from ..instrument.probe_selection import FLOATS
from ..internals import tf
from .nests import flatten
from .private_apis import PlainFunction
from .variable_state import VariableState

_Key = tuple[Place, int]
_SIGNATURES_KEPT = 8
# Kernels that are not deterministic differ in the last places of a number, and that is no difference of note.
_TOLERANCE, _LAST_PLACES, _NEGLIGIBLE_NORM = 1e-4, 4, 1e-4
_EPSILONS = {tf.float16: 2.0**-10, tf.bfloat16: 2.0**-7}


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
    find: Callable[[tuple[int, ...]], tuple[Array, Array]]  # For variables: places, and what gives a mean square.


@dataclass
class _Measured(CheckResult):
    plan: _Plan | None = None
    vector: Any = None

    def differs_from(self, other: _Measured) -> bool:
        """It compares their norms."""
        own, theirs = self._norms(), other._norms()
        for operand in own.keys() & theirs.keys():
            tolerance = max(_TOLERANCE, _LAST_PLACES * _EPSILONS.get(operand.dtype, 0))
            if not np.isclose(own[operand], theirs[operand], tolerance, _NEGLIGIBLE_NORM, equal_nan=True):
                return True
        return False

    def root_mean_squares(self, keys: Sequence[int]) -> Array:
        if self.plan is None:
            return super().root_mean_squares(keys)
        places, factors = self.plan.find(tuple(keys))
        sizes: Array = np.sqrt(self.vector[places] * factors)
        return sizes

    def _norms(self) -> dict[_Operand, float]:
        pairs = zip(self.plan.operands, np.sqrt(self.vector[self.plan.starts]), strict=True) if self.plan else ()
        return {operand: norm for operand, norm in pairs if operand.key[0] == "variable" and not operand.is_exact}


class Check:
    def __init__(self, state: VariableState) -> None:
        self._state = state
        self._revision = -1
        self._variables: dict[int, Any] = {}
        self._plans: dict[object, _Plan] = {}
        self._exact: set[_Key] = set()
        self._suspects: set[_Key] = set()

    def __call__(self, results: Any = None) -> CheckResult:
        if self._revision != self._state.revision:
            self._revision, self._plans = self._state.revision, {}
            written = self._state.written_floats()
            self._variables = {key: one for key, one in written.items() if key not in self._state.implied}
        found = dict(enumerate(flatten(results)))
        tensors = {key: leaf for key, leaf in found.items() if isinstance(leaf, tf.Tensor) and leaf.dtype in FLOATS}
        bad = bad_values_in("result", {key: _flags_on_host(leaf) for key, leaf in found.items() if key not in tensors})
        handles = [variable.handle() for variable in self._variables.values()]
        if any(handle is None for handle in handles):  # The step made a variable, and dropped it.
            self._state.drop_freed()
            return self(results)
        if not handles and not tensors:
            return _Measured(bad, _possible_masks(bad, found))
        plan = self._plan_for(tensors)
        vector = internals.array_of(plan.reduce([*handles, *tensors.values()]))
        self._suspects = set()
        for index in np.flatnonzero(plan.is_exact | ~np.isfinite(vector[plan.starts])).tolist():
            (place, key), start = plan.operands[index].key, plan.starts[index]
            if plan.is_exact[index]:
                flags = sum(kind for kind, is_there in zip(KINDS, vector[start:], strict=False) if is_there)
            else:  # The squares may just have overflowed.
                self._suspects.add((place, key))
                flags = flags_of(health_of_tensor(tensors[key] if place == "result" else self._state.read([key])[key]))
            bad |= bad_values_in(place, {key: flags & BAD})
        return _Measured(bad, _possible_masks(bad, found), plan, vector)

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
            sizes = {key: one.size_in_bytes // one.dtype.size for key, one in self._variables.items()}
            operands = [*self._operands("variable", variables), *self._operands("result", signature)]
            self._plans[signature] = _planned(operands, sizes)
        return self._plans[signature]

    def _operands(self, place: Place, described: Iterable[tuple[int, Any, str]]) -> list[_Operand]:
        return [_Operand((place, key), dtype, device, (place, key) in self._exact) for key, dtype, device in described]


def _possible_masks(bad: BadValues, results: dict[int, Any]) -> BadValues:
    infinities = (one for one in bad if one.place == "result" and one.kind != NAN)
    return {one for one in infinities if any(size > 1 for size in getattr(results[one.key], "shape", ()))}


def _planned(operands: Sequence[_Operand], sizes: Mapping[int, int]) -> _Plan:
    groups: dict[tuple[str, Any], list[int]] = {}
    for position, operand in enumerate(operands):
        groups.setdefault((operand.device, _wide(operand.dtype)), []).append(position)

    definition = internals.FunctionDef()
    definition.signature.name, definition.signature.is_stateful = copy_name("tfdbg_check"), True
    for position, operand in enumerate(operands):
        dtype = tf.resource if operand.key[0] == "variable" else operand.dtype
        definition.signature.input_arg.add(name=f"operand_{position}", type=dtype.as_datatype_enum)
    nodes, vectors = Nodes(definition.node_def), []
    for (nodes.device, dtype), positions in groups.items():
        numbers = [number for i in positions for number in _reduced(nodes, operands[i], f"operand_{i}")]
        vectors.append(nodes.cast(nodes.pack(numbers, dtype), dtype, tf.float64))
    nodes.device = operands[0].device
    definition.signature.output_arg.add(name="vector", type=tf.float64.as_datatype_enum)
    definition.ret["vector"] = nodes.concat(vectors, tf.float64)
    devices = {operand.device for operand in operands}
    reduce = PlainFunction(definition, is_serial=len(devices) == 1 and ":CPU:" in operands[0].device)
    ordered = [operands[position] for positions in groups.values() for position in positions]
    is_exact = np.array([operand.is_exact for operand in ordered])
    widths = np.where(is_exact, len(KINDS), 1)
    starts = widths.cumsum() - widths
    squared = {one.key: start for one, start in zip(ordered, starts.tolist(), strict=True) if not one.is_exact}

    @functools.cache
    def find(keys: tuple[int, ...]) -> tuple[Array, Array]:
        factors = [2 / max(sizes[key], 1) if ("variable", key) in squared else np.nan for key in keys]
        return np.array([squared.get(("variable", key), 0) for key in keys], np.int64), np.array(factors)

    return _Plan(ordered, starts, is_exact, reduce, find)


def _wide(dtype: Any) -> Any:
    return tf.float32 if dtype.size == 2 else dtype.real_dtype


def _reduced(nodes: Nodes, operand: _Operand, tensor: str) -> list[str]:
    dtype, wide = operand.dtype, _wide(operand.dtype)
    value = nodes.add("ReadVariableOp", tensor, dtype=dtype) if operand.key[0] == "variable" else tensor
    if dtype.is_complex:
        value = nodes.pack([nodes.add(part, value, T=dtype, Tout=wide) for part in ("Real", "Imag")], wide)
    else:
        value = nodes.cast(value, dtype, wide)
    if not operand.is_exact:
        return [nodes.add("L2Loss", value, T=wide)]
    value = nodes.add("Reshape", value, nodes.integers(-1), T=wide)
    infinities = (nodes.add("Equal", value, nodes.constant(limit, wide), T=wide) for limit in (-np.inf, np.inf))
    kinds = nodes.add("IsNan", value, T=wide), *infinities
    return [nodes.cast(nodes.add("Any", kind, nodes.integers(0)), tf.bool, wide) for kind in kinds]


def _flags_on_host(leaf: Any) -> int:
    if isinstance(leaf, float | np.ndarray | np.generic) and np.asarray(leaf).dtype.kind in "fc":
        return flags_of(health_of_array(np.asarray(leaf), ""))
    return 0
