"""The weights of a step whose gradient and update are apart: the arrays that the latest gradient was taken of."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any

import jax

from .identities import new_id
from .tracing.state import path_name

_MOST_NAMES = 10_000
handle_ids: dict[str, int] = {}  # Of those of eager gradients.
_latest: dict[int, tuple[weakref.ref[Any], int]] = {}


def note(weights: Iterable[tuple[Any, int]]) -> None:
    """Each with the id of the variable that it stands for."""
    _latest.clear()
    _latest.update((id(one), (weakref.ref(one), key)) for one, key in weights if isinstance(one, jax.Array))


def note_arguments(arrays: Iterable[Any], paths: Iterable[Any]) -> None:
    """A path begins with the position of the argument, whose name is not known."""
    names = ["/".join(filter(None, ("weights", path_name(jax.tree_util.keystr(path[1:]))))) for path in paths]
    if len(handle_ids) < _MOST_NAMES and len(set(names)) == len(names):
        note(zip(arrays, (handle_ids.setdefault(name, new_id()) for name in names), strict=True))


def handle_id_of(array: Any) -> int | None:
    reference, handle_id = _latest.get(id(array), (None, None))
    return handle_id if reference is not None and reference() is array else None
