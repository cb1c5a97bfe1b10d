"""What must be done as a process ends. Workers of `multiprocessing` end without running `atexit`'s handlers."""

from __future__ import annotations

import atexit
from collections.abc import Callable

_handlers: list[Callable[[], None]] = []


def at_exit(handler: Callable[[], None]) -> Callable[[], None]:
    """As `atexit.register`. The handler may be called twice, and in a forked process."""
    _handlers.append(handler)
    return atexit.register(handler)


def run_exit_handlers() -> None:
    for handler in reversed(_handlers):
        handler()
