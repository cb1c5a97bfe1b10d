"""`tfdbg run --guard`: guards every jitted step. A loop whose gradient and update are apart is recorded instead."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from ....formats.side_file import Header
from ...core import blind_spots
from ...core.call_sites import CallSite
from ...core.dump import Dump
from ...core.exit_handlers import after_program, after_success, at_exit
from ...core.notices import show, warn
from ...core.recorder import Recorder
from ...guard.errors import NonFiniteError
from ...guard.guard_run import end_runs
from ...guard.step_guard import Settings
from .. import hooks
from ..framework import JaxDump, JaxFramework
from ..programs import Program
from .adapter import run_in
from .jitted_steps import JittedSteps


class _Framework(JaxFramework):
    dump: Dump | None = None

    def open_dump(self, folder: str, header: Header) -> Dump:
        self.dump = JaxDump(folder, header)
        return self.dump


class AutomaticGuard(JittedSteps):
    may_lag = True

    def __init__(
        self, folder: str, settings: Settings, on_stop: Callable[[], None], may_idle: Callable[[], bool] = lambda: False
    ) -> None:
        super().__init__(folder, settings, self._stop)
        self._end_program, self._may_idle, self._process = on_stop, may_idle, os.getpid()
        self._framework = _Framework()
        self._recorder: Recorder | None = None
        hooks.keep_intercepting_for(self, guards_all=True)
        after_program.append(self._finish)
        at_exit(self._end)

    def on_gradient(self) -> None:
        super().on_gradient()
        if not self.steps and self._recorder is None:
            warn(
                "A gradient is taken apart from its update, so the program is recorded instead of guarded. To have "
                "fixes tried, jit the whole step, or wrap it in tfdbg.guard."
            )
            self._recorder = Recorder(self._folder, self._framework)
            if self._settings.on_failure != "skip":
                self._recorder.on_harm = lambda: self._stop(None)
                after_success.append(self._recorder.catch_up)
            self._recorder.start()

    def on_call(self, program: Program, arguments: Sequence[Any], site: CallSite) -> Sequence[Any] | None:
        recorder = self._recorder
        if program.is_step and recorder is not None and recorder.is_on:  # The earlier gradient was only a trial.
            recorder.stop()
            if self._framework.dump is not None and not recorder.has_found_harm():
                self._framework.dump.delete()
        return super().on_call(program, arguments, site)

    def _stop(self, model: Any) -> None:
        if self._recorder is not None:
            self._recorder.on_harm = None
            self._recorder.stop()
        end_runs()
        self._end_program()

    def _finish(self) -> None:
        was_stopped = self.reaction.has_stopped
        if self._process == os.getpid():
            self.catch_up()
        if self.reaction.has_stopped and not was_stopped:
            self._stop(None)

    def _end(self) -> None:
        if self._process != os.getpid():
            return
        try:
            self.catch_up()
        except NonFiniteError as error:  # There is nobody left to raise it to.
            show(["", str(error), ""])
        if self._recorder is not None:
            self._recorder.on_harm = None
            self._recorder.stop()
        elif blind_spots.followed <= {"jax"}:
            run_in(self._folder).say_what_was_missed("no jitted function updated a state", "JAX", self._may_idle)
        end_runs()
