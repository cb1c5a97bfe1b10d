"""`tfdbg run`."""

from __future__ import annotations

import argparse
import dataclasses
import importlib.util
import os
import runpy
import sys
import threading
from collections.abc import Callable
from typing import Any

from ..import_hook import when_imported
from ..recorder.output.folders import resolved
from ..sizes import parse_size
from .terminal import CommandError, complain

_EXIT_STOPPED = 1


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a Python program, and record it",
        usage="%(prog)s --logdir DIR [--guard] [--memory-limit SIZE] [--stop | --skip N] "
        "(SCRIPT | -m MODULE) [ARGUMENT ...]",
        description="Run a Python program unchanged, record it, and say where it first goes NaN.",
        epilog="The exit status is the program's own, or 1 if --stop ended it.",
        allow_abbrev=False,
    )
    parser.add_argument("--logdir", metavar="DIR", required=True, help="the folder to record to")
    parser.add_argument(
        "--guard", action="store_true", help="check only each step's results, and replay one that fails"
    )
    reactions = parser.add_mutually_exclusive_group()
    reactions.add_argument("--stop", action="store_true", help="end the program at the first harmful value")
    reactions.add_argument("--skip", metavar="N", type=_count, help="with --guard, skip up to N batches that fail")
    parser.add_argument(
        "--memory-limit", metavar="SIZE", type=_size, help="with --guard, the memory for snapshots, such as 8GB"
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    parser.add_argument("program", nargs=argparse.REMAINDER, help="the script or module, and its arguments")
    parser.set_defaults(run=run, passes_through=True)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _size(text: str) -> int:
    if not (size := parse_size(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500MB or 8GB")
    return size


def run(options: argparse.Namespace) -> int:
    program = options.program[options.program[:1] == ["--"] :]
    if not program:
        raise CommandError("Give a script to run, or -m and a module.")
    if options.skip is not None and not options.guard:
        raise CommandError("--skip needs --guard, which keeps the state to go back to.")
    if options.memory_limit is not None and not options.guard:
        raise CommandError("--memory-limit needs --guard, whose snapshots it limits.")
    folder = _folder(options.logdir)
    if not options.is_module:
        program[0] = os.path.expanduser(program[0])
        if not os.path.exists(program[0]):
            raise CommandError(f"The script {program[0]} does not exist.")
    if importlib.util.find_spec("tensorflow") is None:
        raise CommandError("Recording needs TensorFlow. Install it with: pip install tensorflow")
    # Not before: the program may set variables such as CUDA_VISIBLE_DEVICES ahead of its own import.
    when_imported("tensorflow", lambda _: _start(folder, options))
    sys.argv = program
    try:
        _execute(program[0], options.is_module)
    except SystemExit:
        raise
    except BaseException as error:
        _report(error)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    if "tensorflow" not in sys.modules and threading.active_count() == 1:
        complain("The program did not import TensorFlow, so nothing was recorded.")
    return 0


def _folder(logdir: str) -> str:
    if not logdir:
        raise CommandError("--logdir is empty. Use . for the current folder.")
    try:
        return resolved(logdir)
    except ValueError as error:
        raise CommandError(str(error)) from None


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


def _start(folder: str, options: argparse.Namespace) -> None:
    try:
        from ..recorder.guard.automatic import AutomaticGuard
        from ..recorder.guard.guardian import Settings
        from ..recorder.recording import recorder_for
    except ImportError as error:
        complain(f"{error} The program goes on, unrecorded.")
        return
    if options.guard:
        skipping = Settings() if options.skip is None else Settings("skip", options.skip)
        settings = Settings("stop") if options.stop else skipping
        limit = options.memory_limit or settings.memory_limit
        AutomaticGuard(folder, dataclasses.replace(settings, memory_limit=limit), _end_program)
        return
    recorder = recorder_for(folder)
    if options.stop:
        recorder.on_harm = lambda: _end_program(recorder.stop)
    recorder.start()


def _end_program(finish: Callable[[], None] = lambda: None) -> None:
    finish()
    complain("Stopped at the first harmful value.")
    if threading.current_thread() is threading.main_thread():
        raise SystemExit(_EXIT_STOPPED)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(_EXIT_STOPPED)  # An exception would end this thread alone.
