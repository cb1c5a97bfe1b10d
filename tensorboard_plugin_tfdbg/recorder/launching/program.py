"""Runs the user's program in the first process of `tfdbg run`."""

from __future__ import annotations

import os
import runpy
import sys

from ...render.terminal import shell_quoted
from ..core.blind_spots import has_noticed_any
from ..core.empty_runs import write_empty_run
from ..core.exit_handlers import after_program, after_success, at_exit
from ..core.notices import warn
from ..frameworks import FRAMEWORKS, NONE_INSTALLED, TITLES, installed
from .descendants import Children
from .environment import Options
from .process import Process

_NO_FRAMEWORK = f"The program did not import {TITLES}, so nothing was recorded."


def missing_framework() -> str | None:
    """What to tell the user, if there is none to record."""
    return None if installed() else NONE_INSTALLED


def run_program(options: Options, arguments: list[str], *, is_module: bool) -> int:
    """Gives the exit status, unless the program exits with one that is not 0."""
    process = _FirstProcess(options)
    process.follow(is_top=True)
    sys.argv = arguments
    try:
        try:
            _execute(arguments[0], is_module)
        except SystemExit as error:
            if error.code not in (0, None):
                raise
        finally:
            for finish in after_program:
                finish()
        for finish in after_success:
            finish()
    except SystemExit:
        raise
    except BaseException as error:
        _report(error)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    process.has_succeeded = True
    return 0


class _FirstProcess(Process):
    """It may train nothing itself, and then says where the training ran."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._children = Children(options)
        self.has_succeeded = self._has_ended = False
        at_exit(self._end)  # So it runs last, after threads and workers have ended.

    def may_idle(self) -> bool:
        return self.is_child or has_noticed_any() or self._children.may_have_trained()

    def _end(self) -> None:
        if self._has_ended or self.is_child:
            return
        self._has_ended = True
        if count := self._children.recorded():
            runs = "1 child process has a run" if count == 1 else f"{count:,} child processes have runs"
            warn(f"{runs} in the logdir. See the verdicts with: tfdbg diagnose {shell_quoted(self.folder)}")
        if self._has_started:
            from ..core.dump import Dump  # Slow to import, and loaded by now.

            Dump.delete_empty(self.folder, self._children.may_have_trained)
        elif not any(one.is_imported for one in FRAMEWORKS) and self.has_succeeded and not self.may_idle():
            warn(_NO_FRAMEWORK)
            write_empty_run(self.folder, [_NO_FRAMEWORK])


def _execute(target: str, is_module: bool) -> None:
    """With no cleaning up afterwards, unlike `runpy`'s public functions: threads and exit handlers may still run."""
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main)["__builtins__"] = sys.modules["builtins"]
    if is_module or (not target.endswith((".py", ".pyw")) and (os.path.isdir(target) or _is_archive(target))):
        sys.path[0] = os.getcwd() if is_module else os.path.abspath(target)
        runpy._run_module_as_main(target if is_module else "__main__", alter_argv=is_module)  # type: ignore[attr-defined]
        return
    main.__file__, sys.path[0] = os.path.abspath(target), os.path.dirname(os.path.realpath(target))
    with open(target, "rb") as file:
        code = compile(file.read(), main.__file__, "exec", dont_inherit=True)
    exec(code, vars(main))


def _is_archive(path: str) -> bool:
    import zipfile

    return zipfile.is_zipfile(path)


def _report(error: BaseException) -> None:
    """As Python would have, without the frames of this command."""
    traceback = error.__traceback__
    while traceback is not None and traceback.tb_frame.f_code.co_filename == __file__:
        traceback = traceback.tb_next
    sys.excepthook(type(error), error.with_traceback(traceback), traceback)
