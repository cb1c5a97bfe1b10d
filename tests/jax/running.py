"""Runs JAX programs in forks that have no TensorFlow. Their answers are as in `tests/pytorch/running.py`."""

from pathlib import Path

from ..pytorch import running
from ..support import forks

HERE = Path(__file__).parent
PROGRAMS = {path.stem: path.read_text() for path in sorted(HERE.glob("programs/*.py"))}
BLIND = {path.stem: path.read_text() for path in sorted(HERE.glob("blind/*.py"))}
check = running.check


def run(folder, source, *options, recorded=True):
    return running.run(folder, source, *options, recorded=recorded, command=forks.command("jax"))
