"""`tfdbg demo`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..recorder.frameworks import NONE_INSTALLED, installed
from ..render.terminal import plain, write_line
from .console import CommandError
from .diagnose import diagnose_logdir


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "demo",
        help="train a model that goes NaN, and open it in TensorBoard",
        description="Train a small classifier whose cross-entropy meets log(0), then start TensorBoard on its dump.",
    )
    parser.add_argument("--logdir", help="where to put the program and its dump (default: a new temporary folder)")
    parser.add_argument("--port", type=_port, help="TensorBoard's port (default: 6006, or the next free one)")
    parser.add_argument("--no-serve", action="store_true", help="stop after the diagnosis")
    parser.set_defaults(run=run)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def run(options: argparse.Namespace) -> int:
    import tempfile

    if not (frameworks := installed()):
        raise CommandError(f"The demo trains a model. {NONE_INSTALLED}")
    logdir = Path(os.path.abspath(os.path.expanduser(options.logdir or tempfile.mkdtemp(prefix="tfdbg-demo-"))))
    program = _place_program(Path(__file__).with_name(f"demo_{frameworks[0].package}.py"), logdir)
    write_line(f"Training with {plain(str(program))}")
    sys.stdout.flush()
    environment = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0", **os.environ}
    # The recorder announces the fault on standard error. That is held back, since the whole diagnosis follows.
    training = subprocess.run([sys.executable, program, logdir / "train"], env=environment, stderr=subprocess.PIPE)
    if training.returncode:
        sys.stderr.write(training.stderr.decode(errors="replace"))
        raise CommandError(f"The training program exited with status {training.returncode}.")
    write_line("")
    diagnose_logdir(str(logdir))
    write_line("")
    if options.no_serve:
        write_line(f'Open it with: tensorboard --logdir "{plain(str(logdir))}"')
        return 0
    write_line("Starting TensorBoard. Its NaN Debugger tab opens on this finding.")
    sys.stdout.flush()
    port = [] if options.port is None else ["--port", str(options.port)]
    command = [sys.executable, "-m", "tensorboard.main", "--logdir", str(logdir), *port]
    if os.name == "posix":  # TensorBoard takes this process over, so stopping one leaves no other behind.
        os.execve(sys.executable, command, environment)
    return subprocess.run(command, env=environment).returncode


def _place_program(source: Path, logdir: Path) -> Path:
    """Outside the installed package, the program counts as the user's own code, and can be edited."""
    text, program = source.read_bytes(), logdir / "train.py"
    try:
        logdir.mkdir(parents=True, exist_ok=True)
        if program.exists() and program.read_bytes() != text:
            raise CommandError(f"{program} exists, and the demo would overwrite it. Choose another --logdir.")
        program.write_bytes(text)
    except OSError as error:
        raise CommandError(f"{logdir} cannot be written: {error.strerror}.") from None
    return program
