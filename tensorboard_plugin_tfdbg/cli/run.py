"""`tfdbg run`. Dumps know the frames that start a program by the path of this file."""

from __future__ import annotations

import argparse
import os
import sysconfig
import time
from typing import Any

from ..base.byte_sizes import parse_size
from ..recorder.core.folders import resolved
from ..recorder.launching.environment import Options
from ..recorder.launching.program import missing_framework, run_program
from .console import CommandError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a Python program, and record it",
        usage="%(prog)s --logdir DIR [--guard] [--memory-limit SIZE] [--trial-seconds N] [--stop | --skip N] "
        "(SCRIPT | -m MODULE) [ARGUMENT ...]",
        description="Run a Python program unchanged, record it and its children, and say where it first goes NaN.",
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
    parser.add_argument(
        "--trial-seconds", metavar="N", type=_count, help="with --guard, the time for trying fixes; 0 tries none"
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
    if options.trial_seconds is not None and not options.guard:
        raise CommandError("--trial-seconds needs --guard, which runs the trials.")
    folder = _folder(options.logdir)
    if not options.is_module:
        program[0] = os.path.expanduser(program[0])
        if not os.path.exists(program[0]) and (launcher := _python_command(program[0])):
            program[0] = launcher
        if not os.path.exists(program[0]):
            raise CommandError(f"The script {program[0]} does not exist.")
    if problem := missing_framework():
        raise CommandError(problem)
    settings = Options(
        folder, options.guard, options.stop, options.skip, options.memory_limit, time.time(), options.trial_seconds
    )
    return run_program(settings, program, is_module=options.is_module)


def _python_command(name: str) -> str | None:
    """The script of one that is installed with this Python, such as `torchrun`."""
    path = os.path.join(sysconfig.get_path("scripts"), name)
    if os.path.dirname(name) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        start = file.read(256)
    return path if start.startswith(b"#!") and b"python" in start else None


def _folder(logdir: str) -> str:
    if not logdir:
        raise CommandError("--logdir is empty. Use . for the current folder.")
    try:
        return resolved(logdir)
    except ValueError as error:
        raise CommandError(str(error)) from None
