"""Runs PyTorch programs, and checks them against the answers in their docstrings.

An answer is as in `tests/support/cases.py`, but its verdict may be `ok`, and it needs no field. The answers are
model-written. The programs in `blind` were written without sight of the code.
"""

import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

from ..support import forks
from ..support.cases import answer_of, check_field
from ..support.dumps import diagnose

HERE = Path(__file__).parent
PROGRAMS = {path.stem: path.read_text() for path in sorted(HERE.glob("programs/*.py"))}
BLIND = {path.stem: path.read_text() for path in sorted(HERE.glob("blind/*.py"))}


class Ran(NamedTuple):
    logdir: Path
    status: int
    output: str
    errors: str

    @property
    def diagnosis(self):
        return diagnose(self.logdir)


def run(folder, source, *options, recorded=True, command=None):
    """With `tfdbg run` and those options. If not `recorded`, with Python alone, and the logdir as its argument."""
    folder.mkdir(exist_ok=True)
    (folder / "train.py").write_text(textwrap.dedent(source))
    words = ["tfdbg", "run", "--logdir", "logs", *options, "train.py"] if recorded else ["python", "train.py", "logs"]
    done = subprocess.run([*(command or forks.command("pytorch")), *words], cwd=folder, capture_output=True, text=True)
    return Ran(folder / "logs", done.returncode, done.stdout, done.stderr)


def check(ran, source, recorder="record"):
    answer, diagnosis = answer_of(source, recorder), ran.diagnosis
    del answer["stage"]
    if answer.pop("verdict") != "harmful":
        assert diagnosis.verdict in ("clean", "harmless"), (diagnosis, ran.errors)
        assert (ran.status, diagnosis.symptoms, "tfdbg:" in ran.errors) == (0, (), False), ran.errors
        return
    assert diagnosis.verdict == "harmful", (diagnosis, ran.errors)
    for field in answer:
        check_field(diagnosis, answer, field)
