"""What is wrong with a step's results and variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from ...formats.health import NAN, NEG_INF, POS_INF, flags_of, health_of_array
from ..eager import health_of_tensor
from ..internals import tf
from .journal import leaves


class Mark(NamedTuple):
    place: Literal["result", "variable"]
    key: int  # The result's position, or the id of the variable's handle.
    kind: int  # One flag.


Marks = set[Mark]


def marks_of(results: Any, bad_variables: Mapping[int, int]) -> Marks:
    found = [Mark("variable", key, flags) for key, flags in bad_variables.items()]
    found += [Mark("result", position, _flags(leaf)) for position, leaf in enumerate(leaves(results))]
    return {mark._replace(kind=kind) for mark in found for kind in (NAN, NEG_INF, POS_INF) if mark.kind & kind}


def _flags(leaf: Any) -> int:
    if isinstance(leaf, tf.Tensor):
        return flags_of(health_of_tensor(leaf))
    if isinstance(leaf, float | np.ndarray | np.generic) and np.asarray(leaf).dtype.kind in "fc":
        return flags_of(health_of_array(np.asarray(leaf), ""))
    return 0
