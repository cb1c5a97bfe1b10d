"""One change of a Keras program has one answer on every backend."""

import subprocess

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..support import backends
from ..support.cases import needs_keras_3
from .programs import KERAS, changed, line_of


@needs_keras_3
@pytest.mark.thorough
@pytest.mark.parametrize("backend", ["pytorch", "jax"])  # TensorFlow's turn is in test_changes.py.
def test_a_changed_rate_is_named_with_its_values(tmp_path, backend):
    for name, rate in (("a", "0.003"), ("b", "0.01")):
        (tmp_path / f"{name}.py").write_text(changed(KERAS, "0.003", rate, "epochs=2", "epochs=1"))
        command = [*backends.command(backend, "tfdbg"), "run", "--logdir", name, f"{name}.py"]
        subprocess.run(command, cwd=tmp_path, check=True)
    first = tfdbg.compare(tmp_path / "a", tmp_path / "b").first
    assert (first.kind, first.step, first.line) == ("learning_rate", 0, line_of(KERAS, "Adam("))
    assert first.explanation == "The variable adam/learning_rate is 0.003 in A, and 0.01 in B."
