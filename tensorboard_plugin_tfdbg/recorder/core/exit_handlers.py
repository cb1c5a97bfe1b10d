"""Ends recordings in good order, also where Python runs no exit handlers: in `os._exit`, and as a pool shuts down."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

_SENTINEL_BYTES = 8  # A pool dismisses a worker with a pickled None. Any task is longer.
_handlers: list[Callable[[], None]] = []
_running: list[Callable[[], None]] = []
_covered_pid: int | None = None
after_program: list[Callable[[], None]] = []  # `tfdbg run` calls these while an error can still set the exit status.
after_success: list[Callable[[], None]] = []  # And then these, unless they would hide the program's own failure.


def at_exit(handler: Callable[[], None]) -> Callable[[], None]:
    """As `atexit.register`. The handler may be called twice, and in a forked process."""
    _handlers.append(handler)
    atexit.register(_run, handler)
    return handler


def _run(*handlers: Callable[[], None]) -> None:
    for handler in handlers:
        _running.append(handler)
        try:
            handler()
        finally:
            _running.pop()


def cover_os_exit(applies: Callable[[], bool]) -> None:
    exit_now = os._exit

    def _exit(status: int) -> NoReturn:
        try:
            if applies():
                _run(*reversed(_handlers))
        finally:
            exit_now(status)

    os._exit = _exit


def cover_worker() -> None:
    """If this process is a child of `multiprocessing`. It is cheap to call again."""
    global _covered_pid
    module = sys.modules.get("multiprocessing.process")
    if module is None or module.parent_process() is None or _covered_pid == os.getpid():
        return
    pid = _covered_pid = os.getpid()
    cover_os_exit(lambda: os.getpid() == pid)
    process, pool = module.current_process(), sys.modules.get("multiprocessing.pool")
    if pool is not None and getattr(process, "_target", None) is pool.worker:
        tasks, results = process._args[:2]
        _cover_pool(tasks._reader, results._writer)


def _cover_pool(reader: Any, writer: Any) -> None:
    """Leaving a `with Pool()` block sends SIGTERM to the workers.

    It is handled only between tasks. Within one, a handler would have to wait for whatever TensorFlow is doing.
    """
    import signal
    import socket
    import threading
    import time

    receive, send = reader.recv_bytes, writer.send_bytes
    woken, wake = socket.socketpair()
    wake.setblocking(False)

    def repeat_signal() -> None:
        """A handler does not run if its signal reaches another thread, or comes just before the worker blocks."""
        while signal.SIGTERM not in woken.recv(64):
            pass
        while True:
            time.sleep(1)
            if signal.getsignal(signal.SIGTERM) is finish_and_die:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def replace_handler(old: Any, new: Any) -> None:
        if signal.getsignal(signal.SIGTERM) == old:  # One that the program has set is left alone.
            # So is its wake-up file.
            if (other := signal.set_wakeup_fd(wake.fileno() if callable(new) else -1)) not in (-1, wake.fileno()):
                signal.set_wakeup_fd(other)
            signal.signal(signal.SIGTERM, new)

    def finish_and_die(number: int, frame: object) -> None:
        if not _running:  # Or it is leaving anyway.
            signal.signal(number, signal.SIG_DFL)
            try:
                _run(*reversed(_handlers))
            finally:
                signal.raise_signal(number)

    def receive_task() -> Any:
        if len(task := receive()) > _SENTINEL_BYTES:
            replace_handler(finish_and_die, signal.SIG_DFL)
        return task

    def send_result(result: Any) -> None:
        replace_handler(signal.SIG_DFL, finish_and_die)
        send(result)

    reader.recv_bytes, writer.send_bytes = receive_task, send_result
    threading.Thread(target=repeat_signal, name="tfdbg-sigterm", daemon=True).start()
