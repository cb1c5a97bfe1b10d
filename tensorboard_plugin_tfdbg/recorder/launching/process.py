"""Records or guards this process, from the moment at which it imports a framework."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable

from ..core import blind_spots
from ..core.exit_handlers import at_exit, cover_os_exit
from ..core.import_hook import when_imported
from ..frameworks import FRAMEWORKS, Supported
from .environment import Options, hand_down, inherited

CHILD_PREFIX = "process-"
_EXIT_STOPPED = 1
_current: Process | None = None


class Process:
    """A child has a folder of its own, which is made only once there is something to put in it."""

    def __init__(self, options: Options) -> None:
        self._options, self._has_started = options, False
        self._top_pid: int | None = None

    @property
    def is_child(self) -> bool:
        return os.getpid() != self._top_pid

    @property
    def folder(self) -> str:
        logdir = self._options.logdir
        return os.path.join(logdir, f"{CHILD_PREFIX}{os.getpid()}") if self.is_child else logdir

    def may_idle(self) -> bool:
        """Whether it is no cause for a warning if it trains nothing, since the training is known to run elsewhere."""
        return True

    def follow(self, *, is_top: bool) -> None:
        global _current
        _current, self._top_pid = self, os.getpid() if is_top else None  # A `tfdbg run` within another takes over.
        hand_down(self._options)
        cover_os_exit(lambda: self.is_child)
        blind_spots.watch_whole_process()
        at_exit(self._leave_notes)
        # Not before: the program may set variables such as CUDA_VISIBLE_DEVICES ahead of its own import.
        for framework in FRAMEWORKS:
            when_imported(framework.module, functools.partial(self._start_for_good, framework))

    def _start_for_good(self, framework: Supported, _: object) -> None:
        has_started = self._start(framework)
        self._has_started |= has_started
        if has_started and hasattr(os, "register_at_fork"):  # After the recorder's own, which abandon the parent's run.
            os.register_at_fork(after_in_child=functools.partial(self._start, framework))

    def _start(self, framework: Supported) -> bool:
        from ..core import folders
        from ..record import start_recording

        if self is not _current:
            return False
        if self.is_child:
            folders.deferred.add(self.folder)
        if self._options.guard:
            return self._start_guard(framework)
        on_harm = (lambda recorder: _end_program(recorder.stop)) if self._options.stop else None
        return start_recording(self.folder, framework, on_harm)

    def _start_guard(self, framework: Supported) -> bool:
        import dataclasses

        from ..guard.step_guard import Settings
        from ..record import say_unsupported

        try:
            automatic = framework.load("guard.automatic")
        except ImportError as error:
            say_unsupported(self.folder, framework, error)
            return False
        options = self._options
        skipping = Settings() if options.skip is None else Settings("skip", options.skip)
        settings = Settings("stop") if options.stop else skipping
        settings = dataclasses.replace(settings, memory_limit=options.memory_limit)
        if options.trial_seconds is not None:
            settings = dataclasses.replace(settings, trial_seconds=options.trial_seconds)
        automatic.AutomaticGuard(self.folder, settings, _end_program, self.may_idle)
        blind_spots.followed.add(framework.module)
        return True

    def _leave_notes(self) -> None:
        if self is _current and (notes := blind_spots.take_unclaimed()):
            from ..core.empty_runs import write_empty_run

            write_empty_run(self.folder, notes)


def follow_as_child() -> None:
    if options := inherited():
        Process(options).follow(is_top=False)


def _end_program(finish: Callable[[], None] = lambda: None) -> None:
    import threading

    from ..core.notices import warn

    finish()
    warn("Stopped at the first harmful value.")
    if threading.current_thread() is threading.main_thread():
        raise SystemExit(_EXIT_STOPPED)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(_EXIT_STOPPED)  # An exception would end this thread alone.
