"""Each program has one answer, which every backend of Keras must give. The answers are model-written."""

import re
import subprocess
from pathlib import Path

import pytest

from ..docs.pages import ROOT
from ..support import backends
from ..support.cases import answer_of, check_field, needs_keras_3
from ..support.dumps import diagnose

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).parent.glob("programs/*.py"))}
WITH_DROPOUT = """
import keras
import numpy as np

x, y = np.ones((8, 3), "float32"), np.where(np.arange(8) == 5, np.nan, 1).astype("float32")


def build_model():
    layers = keras.layers.Dense(4), keras.layers.Dropout(0.5), keras.layers.Dense(1)
    model = keras.Sequential([keras.Input((3,)), *layers])
    model.compile("adam", "mse")
    return model

"""


@needs_keras_3
@pytest.mark.parametrize("backend", backends.BACKENDS)
@pytest.mark.parametrize("options", [[], ["--guard", "--stop"]], ids=["record", "guard"])
@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.thorough(but=["norm_of_zero"])
@pytest.mark.exhaustive(but=[[], "norm_of_zero", "missing_value", "rate_too_high"])  # CI records all, and guards these.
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


@pytest.mark.parametrize("backend", ["pytorch", "jax"])
@pytest.mark.thorough
def test_the_manuals_recipe_brings_the_nan_back(tmp_path, backend):
    """TensorFlow's turn is in tests/guard."""
    manual = (ROOT / "docs" / "guides" / "long-runs.md").read_text()
    (recipe,) = re.findall(r"## Bringing the NaN back.*?```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "train.py").write_text(WITH_DROPOUT + "build_model().fit(x, y, 1, shuffle=False, verbose=0)")
    (tmp_path / "again.py").write_text(WITH_DROPOUT + recipe.replace("step-212", "step-5"))
    guarded = [*backends.command(backend, "tfdbg"), "run", "--guard", "--logdir", "logs", "train.py"]
    subprocess.run(guarded, cwd=tmp_path, capture_output=True)
    done = subprocess.run([*backends.command(backend, "python"), "again.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"nan"], done.stderr.decode()
