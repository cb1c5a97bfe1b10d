"""What the running program calls its objects."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from ...dialects.code_owners import Owner
from ...store.io.dump_files import printable
from .call_sites import running_frames
from .library_folders import owner_of_file

_LARGEST_BATCH_DICT = 64


def named_values() -> Iterator[tuple[str, Any]]:
    """In the program's own frames that are running, the innermost first."""
    for frame in running_frames(sys._getframe(1)):
        if owner_of_file(frame.f_code.co_filename) != Owner.FRAMEWORK:
            yield from list(frame.f_locals.items())
            yield from list(frame.f_globals.items())


def names_of_data(tensors: Mapping[str, Any]) -> dict[str, str]:
    """By key: that of a variable, or of an entry in a dict of them. It is the key itself if there is none."""
    by_id: dict[int, str] = {}
    for name, value in named_values():
        is_batch = dict in type(value).__mro__ and dict.__len__(value) <= _LARGEST_BATCH_DICT
        for key, one in [(name, value), *(dict.items(value) if is_batch else ())]:
            if isinstance(key, str) and not key.startswith("_"):
                by_id.setdefault(id(one), printable(key))
    names: dict[str, str] = {}
    for key, tensor in tensors.items():
        name = by_id.get(id(tensor), key)
        names[key] = key if name in names.values() or name in tensors else name
    return names
