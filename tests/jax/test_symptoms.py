"""Trouble short of NaN, in a step whose loss, weights and gradients are found in its jaxpr."""

import pytest

from .running import run

PROGRAM = """
import jax, jax.numpy as jnp, numpy as np

random = np.random.default_rng(0)
shapes = {{"first": (8, 16), "second": (16, 16), "last": (16, 1)}}
params = {{name: random.normal(0, 0.3, shape).astype("float32") for name, shape in shapes.items()}}

def loss_of(params, x):
    hidden = jnp.tanh(x @ params["first"])
    hidden = {}  # here
    return jnp.mean((hidden @ params["last"] - x[:, :1]) ** 2)

@jax.jit
def train_step(params, x):
    return jax.tree.map(lambda p, g: p - 1e-3 * g, params, jax.grad(loss_of)(params, x))

for step in range(150):
    params = train_step(params, random.normal(size=(32, 8)) * {})
"""
RELU = 'jax.nn.relu(hidden @ params["second"])'
CASES = {
    "none": (RELU, 1),
    "dead_units": ('jax.nn.relu(hidden @ params["second"] - 50)', 1),
    "saturated_units": ('jax.nn.sigmoid(1e4 * hidden @ params["second"])', 1),
    "no_gradient": ('jnp.round(hidden) @ params["second"]', 1),
    "silent_overflow": ('hidden @ params["second"] / jnp.sum((1e20 + x) ** 2, 1, keepdims=True)', 1),
    "spike": (RELU, "(100 if step == 80 else 1)"),
}


@pytest.mark.parametrize("kind", CASES)
@pytest.mark.thorough(but=["none", "dead_units"])
def test_a_symptom(tmp_path, kind):
    ran = run(tmp_path, PROGRAM.format(*CASES[kind]))
    diagnosis = ran.diagnosis
    assert diagnosis.verdict != "harmful", ran.errors
    assert [one.kind for one in diagnosis.symptoms[:1]] == [kind] * (kind != "none")
    if kind == "spike":
        assert diagnosis.symptoms[0].step == 80
    elif kind != "none":
        assert diagnosis.symptoms[0].code.endswith("# here")
