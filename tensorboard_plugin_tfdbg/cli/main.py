"""The `tfdbg` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from ..render.terminal import complain
from . import compare, demo, diagnose, run, share
from .console import EXIT_WRONG_CALL, CommandError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tfdbg", description="Find the op, line and step where a training run went NaN."
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (run, diagnose, compare, share, demo):
        command.add_parser(commands)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        if not getattr(options, "passes_through", False):  # The program may have closed it.
            sys.stdout.flush()
    except CommandError as error:
        complain(str(error), error.lines)
        return EXIT_WRONG_CALL
    except BrokenPipeError:  # As under `| head`. Python would report it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib import metadata  # Slow to import, so not at every start.

        print(f"tfdbg {metadata.version('tensorboard_plugin_tfdbg')}")
        parser.exit()
