"""Each program has one answer, which every backend of Keras must give. The answers are model-written."""

import subprocess
from pathlib import Path

import pytest

from ..support import backends
from ..support.cases import answer_of, check_field, needs_keras_3
from ..support.dumps import diagnose

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).parent.glob("programs/*.py"))}


@needs_keras_3
@pytest.mark.parametrize("backend", backends.BACKENDS)
@pytest.mark.parametrize("options", [[], ["--guard", "--stop"]], ids=["record", "guard"])
@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.thorough(but=["norm_of_zero"])
def test_the_line_the_step_and_the_root(tmp_path, name, options, backend):
    command = [*backends.command(backend, "tfdbg"), "run", "--logdir", tmp_path, *options, PROGRAMS[name]]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    answer, diagnosis = answer_of(PROGRAMS[name].read_text()), diagnose(tmp_path)
    if answer.pop("verdict") == "ok":
        assert (diagnosis.verdict in ("clean", "harmless"), diagnosis.symptoms) == (True, ()), (diagnosis, errors)
        assert "Traceback" not in errors
        return
    assert diagnosis.verdict == "harmful", (diagnosis, errors)
    for field in answer.keys() - {"stage"}:
        check_field(diagnosis, answer, field)
