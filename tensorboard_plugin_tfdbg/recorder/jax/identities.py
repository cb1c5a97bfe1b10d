"""The ids by which events name arrays and variables."""

from __future__ import annotations

import contextlib
import functools
import weakref
from typing import Any, NamedTuple

from ...writing.descriptions import new_tensor_ids


class Identity(NamedTuple):
    reference: weakref.ref[Any]
    tensor_id: int
    handle_id: int | None  # Of the variable that it was written to. Only those of troubled calls are noted.


_known: dict[int, Identity] = {}


def new_id() -> int:
    return new_tensor_ids(1)[0]


def identify(array: Any, handle_id: int | None = None, tensor_id: int | None = None) -> int:
    tensor_id = tensor_id or new_id()
    with contextlib.suppress(TypeError):  # It is a Python number.
        reference = weakref.ref(array, functools.partial(_known.pop, id(array)))
        _known[id(array)] = Identity(reference, tensor_id, handle_id)
    return tensor_id


def identity_of(array: Any) -> Identity | None:
    return _known.get(id(array))


def id_of(array: Any) -> int:
    known = _known.get(id(array))
    return known.tensor_id if known else new_id()
