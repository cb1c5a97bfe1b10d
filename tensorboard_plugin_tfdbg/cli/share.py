"""`tfdbg pack` and `tfdbg report`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from ..render.terminal import plain, shell_quoted
from .output import output_path, written_atomically
from .reading import Omissions, Reading, add_arguments, find_runs, omissions_in, read_runs
from .terminal import CommandError, complain, write_line

if TYPE_CHECKING:
    from ..sharing.runs import Contents, SharedRun

_TENSORS_NAMED = 12


def add_parser(commands: Any) -> None:
    report = commands.add_parser(
        "report",
        help="write the findings as one HTML file that opens offline",
        description="Write one HTML file with the verdict, the findings, and their paths, stacks, source and history. "
        "It needs only a browser.",
    )
    pack = commands.add_parser(
        "pack",
        help="write a small zip file that opens as the logdir does",
        description="Write one zip file with the graphs, your source and the steps that the findings rest on. "
        "tfdbg and TensorBoard open it in place.",
    )
    for parser, default, run in (report, "report.html", _report), (pack, "run.zip", _pack):
        add_arguments(parser)
        parser.add_argument("-o", "--output", metavar="FILE", default=default, help="the file to write (%(default)s)")
        parser.set_defaults(run=run)


def _report(options: argparse.Namespace) -> int:
    from ..sharing.report import write_report

    _share(options, write_report)
    return 0


def _pack(options: argparse.Namespace) -> int:
    from ..sharing.pack import write_pack

    if not options.output.lower().endswith(".zip"):
        complain(f"A pack is opened only if its name ends in .zip, so rename {options.output} before use.")
    _share(options, write_pack)
    write_line(f"Open it with: tfdbg diagnose {plain(shell_quoted(options.output))}, or TensorBoard on its folder.")
    return 0


def _share(options: argparse.Namespace, write: Callable[[Iterable[SharedRun], int, BinaryIO], Contents]) -> None:
    from ..sharing.runs import CannotShare

    path, omissions = output_path(options.output), omissions_in(options)
    # An earlier output may lie in the logdir. It is replaced, and not taken in.
    runs = [run for run in find_runs(options.logdir) if not _lies_in(run._location.file_sets[0].prefix, path)]
    if not runs:
        raise CommandError(f"{options.output} is the only input. Give another name for the output.")
    try:
        with written_atomically(path) as file:
            contents = write(_readable(read_runs(runs, omissions)), len(runs), file)
    except CannotShare as error:
        raise CommandError(str(error)) from None
    write_line(f"Wrote {plain(options.output)} ({-(-os.path.getsize(path) // 1000):,} kB).")
    for line in _account(contents, omissions):
        write_line(f"  {plain(line)}")


def _lies_in(prefix: str, archive: str) -> bool:
    return os.path.realpath(prefix).startswith(archive + os.sep)


def _readable(readings: Iterable[Reading]) -> Iterator[SharedRun]:
    from ..sharing.runs import SharedRun

    any_read = False
    for reading in readings:
        any_read |= not reading.is_unreadable
        if reading.navigator is None:
            complain(f"The run {reading.diagnosis.name} is left out. {reading.diagnosis.notes[0]}")
        else:
            yield SharedRun(reading.location, reading.navigator, reading.diagnosis, reading.privacy)
    if not any_read:
        raise CommandError("No run can be read, so nothing was written. tfdbg diagnose says why.")


def _account(contents: Contents, omissions: Omissions) -> Iterator[str]:
    yield from (f"Run {line}." for line in contents.runs)
    sources = list(dict.fromkeys(contents.sources))
    if omissions.no_source:
        yield "Source files: none (--no-source). The names of files, functions, ops and variables remain."
    else:
        yield "Source files, which --no-source leaves out:" if sources else "Source files: none."
        yield from (f"  {source}" for source in sources)
    if omissions.no_values:
        yield "Tensor values: none (--no-values). Shapes, counts and rough magnitudes remain."
    else:
        yield from _values(contents)
    if omissions.anonymize:
        yield "Host names and home folders: replaced (--anonymize)."
    else:
        yield "Host names and home folders: included. --anonymize replaces them."


def _values(contents: Contents) -> Iterator[str]:
    names = list(dict.fromkeys(contents.tensors))
    if names or contents.has_extremes or contents.has_element:
        yield "Tensor values, which --no-values leaves out:"
    else:
        yield "Tensor values: none, only counts of NaN, Inf and signs."
    if names:
        more = f" and {len(names) - _TENSORS_NAMED:,} more ops" if len(names) > _TENSORS_NAMED else ""
        count = "1 tensor" if len(contents.tensors) == 1 else f"{len(contents.tensors):,} tensors"
        yield f"  every element of {count}: {', '.join(names[:_TENSORS_NAMED])}{more}"
    if contents.has_extremes:
        yield "  tensors' minimums and maximums"
    if contents.has_element:
        yield "  the inputs of the first bad element"
    if contents.tensors_left_out:
        yield f"  (there is no room for the elements of {contents.tensors_left_out:,} other tensors)"
