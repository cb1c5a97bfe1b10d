"""`tfdbg compare`."""

from __future__ import annotations

import argparse
import gc
import json
from typing import TYPE_CHECKING, Any

from ..render.terminal import write_line
from .choosing import only_run, run_named
from .console import EXIT_WRONG_CALL, CommandError, progress_bar
from .reading import find_runs

if TYPE_CHECKING:
    from ..store.discovery.run_locations import RunLocation
    from ..structure.navigator import Navigator

_STATUSES = {True: 0, False: 1, None: EXIT_WRONG_CALL}


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "compare",
        help="say where two runs part",
        description="Name the first tensor at which two recorded runs differ by more than rounding explains.",
        epilog="Exit status: 0 if they are the same, 1 if not, and 2 if they cannot be compared.",
    )
    parser.add_argument("a", metavar="A", help="the run that works: a logdir, a run's folder or a pack")
    parser.add_argument("b", metavar="B", help="the other run")
    parser.add_argument(
        "--run",
        dest="run_names",
        action="append",
        default=[],
        metavar="NAME",
        help="the run of a logdir that has several: its name, its title, its script or its start. "
        "Give it twice for one in A and another in B.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import msgspec

    from ..comparison.comparer import compare_runs
    from ..logdir import label_of
    from ..render.comparison_text import describe_comparison

    gc.freeze()
    paths, names = (options.a, options.b), options.run_names
    if len(names) > 2:
        raise CommandError("--run can be given once for A and once for B.")
    runs = [find_runs(path) for path in paths]
    if len(names) < 2:  # One name is for whichever has a choice.
        has_choice = any(len(own) > 1 for own in runs)
        names = [names[0] if names and (len(own) > 1 or not has_choice) else None for own in runs]
    chosen = [
        only_run(path, own) if name is None else run_named(name, own)
        for path, own, name in zip(paths, runs, names, strict=True)
    ]
    name_a, name_b = (label_of(path, one.name) for path, one in zip(paths, chosen, strict=True))
    comparison = compare_runs(_read(chosen[0], name_a), _read(chosen[1], name_b))
    comparison = msgspec.structs.replace(comparison, name_a=name_a, name_b=name_b)
    if options.json:
        print(json.dumps(msgspec.to_builtins(comparison), indent=2))
    else:
        write_line("\n".join(describe_comparison(comparison)))
    return _STATUSES[comparison.same]


def _read(run: RunLocation, name: str) -> Navigator:
    from ..analysis import Analysis

    analysis = Analysis(run)
    try:
        with progress_bar(name) as progress:
            analysis.diagnose(progress)
    except Exception as error:  # Status 1 would mean that the runs differ.
        raise CommandError(f"{name} could not be read: {error!r}.") from None
    assert analysis.navigator is not None
    return analysis.navigator
