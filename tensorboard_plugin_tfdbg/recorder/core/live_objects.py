"""Finds the objects that the program made before we could see it do so."""

from __future__ import annotations

import gc
from typing import Any


def live_objects(*kinds: type) -> list[Any]:
    """Of these classes, which are written in Python, and of their subclasses. It takes a tenth of a second or so."""
    classes = list(kinds)
    for kind in classes:
        classes += type.__subclasses__(kind)
    wanted, was_collecting = set(map(id, classes)), gc.isenabled()
    gc.disable()  # To visit an extension's object may allocate. A collection in the middle of the walk would crash it.
    try:
        # Not gc.get_objects(): it would hold a tuple that another thread is still building, which then raises.
        return [found for found in gc.get_referrers(*classes) if id(type(found)) in wanted] if classes else []
    finally:
        if was_collecting:
            gc.enable()
