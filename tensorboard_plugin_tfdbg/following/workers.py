"""Ends a recording in good order where Python runs no exit handlers: in `os._exit`, and as a pool shuts down."""

from __future__ import annotations

import functools
import os
import signal
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from ..exits import run_exit_handlers
from ..import_hook import when_imported


def finish_before_exits(is_child: Callable[[], bool]) -> None:
    exit_now = os._exit

    @functools.wraps(exit_now)
    def _exit(status: int) -> NoReturn:
        try:
            if is_child():
                run_exit_handlers()
        finally:
            exit_now(status)

    os._exit = _exit
    when_imported("multiprocessing.pool", _patch_pool)


def _patch_pool(pool: ModuleType) -> None:
    from ..recorder.patches import Patch

    Patch(pool, "worker", _work).apply()


def _work(work: Callable[..., None], tasks: Any, results: Any, *args: Any, **kwargs: Any) -> None:
    """Leaving a `with Pool()` block sends SIGTERM to the workers.

    It is handled only between tasks. Within one, a handler would have to wait for whatever TensorFlow is doing.
    """
    if threading.current_thread() is not threading.main_thread():  # A pool of threads.
        return work(tasks, results, *args, **kwargs)
    get, put = tasks.get, results.put

    def get_task() -> Any:
        if (task := get()) is not None:
            _replace_handler(_finish_and_die, signal.SIG_DFL)
        return task

    def put_result(result: Any) -> None:
        _replace_handler(signal.SIG_DFL, _finish_and_die)
        put(result)

    tasks.get, results.put = get_task, put_result
    work(tasks, results, *args, **kwargs)
    _replace_handler(_finish_and_die, signal.SIG_IGN)  # It is leaving anyway.
    run_exit_handlers()
    _replace_handler(signal.SIG_IGN, signal.SIG_DFL)


def _replace_handler(old: Any, new: Any) -> None:
    """One that the program has set is left alone."""
    if signal.getsignal(signal.SIGTERM) == old:
        signal.signal(signal.SIGTERM, new)


def _finish_and_die(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    try:
        run_exit_handlers()
    finally:
        signal.raise_signal(number)
