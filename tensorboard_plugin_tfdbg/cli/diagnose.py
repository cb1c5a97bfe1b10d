"""`tfdbg diagnose`."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING, Any

from .terminal import EXIT_WRONG_CALL, CommandError, complain, progress_bar, write_line

if TYPE_CHECKING:
    from ..diagnosis.results import Diagnosis
    from ..logdir import Run

_EXIT_HARMFUL, _EXIT_UNKNOWN = 1, 3


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "diagnose",
        help="say where each run in a folder went NaN",
        description="Say where each run below LOGDIR went NaN, why, and what to change.",
        epilog="Exit status: 1 if any run is harmful, else 3 if any is unknown, else 0. "
        "It is 2 for a wrong call, or when no run can be read.",
    )
    parser.add_argument("logdir", metavar="LOGDIR", help="a folder with tfdbg_events.* files in it or below it")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    return diagnose_logdir(options.logdir, as_json=options.json)


def diagnose_logdir(path: str, *, as_json: bool = False) -> int:
    import msgspec

    from ..logdir import open_logdir
    from .text import describe

    if not path:
        raise CommandError("LOGDIR is empty. Use . for the current folder.")
    try:
        logdir = open_logdir(path)
    except NotADirectoryError:
        raise CommandError(f"{path} is not a folder. Give the folder that holds the dump.") from None
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    for note in logdir.notes:
        complain(note)
    if not logdir:
        raise CommandError(
            f"There are no tfdbg_events.* files in or below {path}. Record some with: tfdbg run --logdir DIR train.py"
        )
    runs, diagnoses, failures = list(logdir.values())[::-1], [], 0
    del logdir
    while runs:  # Each run's index is freed before the next is read.
        diagnosis, failed = _diagnose(runs.pop())
        diagnoses.append(diagnosis)
        failures += failed
        if not as_json:
            write_line("\n".join(describe(diagnosis) + [""] * bool(runs)))
    if as_json:
        print(json.dumps({"runs": msgspec.to_builtins(diagnoses)}, indent=2))
    verdicts = {diagnosis.verdict for diagnosis in diagnoses}
    if failures == len(diagnoses):
        return EXIT_WRONG_CALL
    return _EXIT_HARMFUL if "harmful" in verdicts else _EXIT_UNKNOWN if "unknown" in verdicts else 0


def _diagnose(run: Run) -> tuple[Diagnosis, bool]:
    """The diagnosis, and whether the run could not be read at all."""
    from ..diagnosis.results import Diagnosis

    try:
        with progress_bar(run.name) as progress:
            diagnosis = run.diagnose(progress=progress)
    except Exception as error:  # One bad run must not hide the others.
        note = f"This run could not be read: {error!r}."
        return Diagnosis(name=run.name, verdict="unknown", notes=(note,), findings=()), True
    return diagnosis, run._is_unreadable
