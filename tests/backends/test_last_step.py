"""A fault in the last step of an eager loop has no later event to bring on its diagnosis."""

import subprocess

import pytest

from ..support import backends
from ..support.dumps import diagnose

LOOP = """
import numpy as np
{start}
for step in range(5):
    x = np.random.default_rng(step).normal(size=(16, 4)).astype("float32")
    x[3, 2] = 99999 if step == 4 else 0
    {step}
{ending}
"""
PARTS = {
    "jax": {
        "start": "import jax, jax.numpy as jnp; weights = jnp.full(4, 0.1)",
        "step": "weights = weights - 0.01 * jax.grad(lambda weights, x: jnp.exp(x @ weights).mean())(weights, x)",
    },
    "pytorch": {
        "start": "import torch; weights = torch.full((4,), 0.1, requires_grad=True); sgd = torch.optim.SGD([weights])",
        "step": "sgd.zero_grad(); (torch.from_numpy(x) @ weights).exp().mean().backward(); sgd.step()",
    },
    "tensorflow": {
        "start": "import tensorflow as tf; weights = tf.Variable([[0.1]] * 4, name='weights')",
        "step": """with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.exp(tf.constant(x) @ weights))
    weights.assign_sub(0.01 * tape.gradient(loss, weights))""",
    },
}


def train(folder, backend, *options, ending=""):
    (folder / "train.py").write_text(LOOP.format(**PARTS[backend], ending=ending))
    command = [*backends.command(backend, "tfdbg"), "run", "--logdir", "logs", *options, "train.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("backend", PARTS)
@pytest.mark.parametrize(("options", "status"), [([], 0), (["--stop"], 1), (["--guard"], 1)], ids=str)
@pytest.mark.thorough(but=["jax"])
def test_it_has_its_root_its_variable_and_its_status(tmp_path, backend, options, status):
    done = train(tmp_path, backend, *options)
    finding = diagnose(tmp_path / "logs").findings[0]
    assert (done.returncode, finding.training_step, finding.variables) == (status, 4, ("weights",)), done.stderr
    assert (finding.root.kind, finding.root.row.index) == ("data", 3)


@pytest.mark.parametrize(
    ("ending", "status", "said"),
    [
        ("raise SystemExit(0)", 1, "Stopped at the first harmful value"),
        ("raise SystemExit(7)", 7, "has reached a result"),
        ("raise KeyError('own')", 1, "KeyError: 'own'"),
    ],
)
def test_stop_does_not_hide_a_failure_of_the_program(tmp_path, ending, status, said):
    done = train(tmp_path, "jax", "--stop", ending=ending)
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr
