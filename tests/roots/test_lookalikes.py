"""Faults that show like those of another root, each beside that other. The programs are model-written."""

import pytest

from ..jax.running import run as run_jax
from ..pytorch.running import run as run_pytorch
from ..support.dumps import diagnose

SCALED_IN_TENSORFLOW = """
import tensorflow as tf

w, x = tf.Variable(tf.fill([4, 1], 0.1)), tf.random.stateless_normal((16, 4), (1, 2))

@tf.function
def step(scale):
    with tf.GradientTape() as tape:
        out = tf.cast(x, tf.float16) @ tf.cast(w, tf.float16)
        loss = tf.reduce_mean(tf.square(tf.cast(out, tf.float32) - 3))
        scaled = loss * scale
    w.assign_sub({rate} * tape.gradient(scaled, w) / scale)
    return loss

for number in range(14):
    step(tf.constant(128.0 * 2**number))
"""
SCALED_IN_PYTORCH = """
import torch

torch.manual_seed(0)
w, x = torch.nn.Parameter(torch.full((4, 1), 0.1)), torch.randn(16, 4)
optimizer = torch.optim.SGD([w], {rate})
for number in range(14):
    scale = 128.0 * 2**number
    loss = ((x.half() @ w.half()).float() - 3).square().mean()
    optimizer.zero_grad()
    (loss * scale).backward()
    w.grad /= scale
    optimizer.step()
"""
WITH_A_SCALER = """
import torch

torch.manual_seed(0)
w, x = torch.nn.Parameter(torch.full((4, 1), 0.1)), torch.randn(16, 4)
optimizer, scaler = torch.optim.SGD([w], 0.001), torch.amp.GradScaler("cpu", 128.0, growth_interval=1)
for _ in range(14):
    loss = ((x.half() @ w.half()).float() - 3).square().mean()
    optimizer.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
"""
RESUMED = """
import jax, jax.numpy as jnp

@jax.jit
def step(state, x):
    loss, gradient = jax.value_and_grad(lambda w: jnp.mean((x @ w - 1) ** 2))(state["w"])
    mean = 0.9 * state["mean"] + 0.1 * {term}
    return dict(w=state["w"] - 0.01 * gradient / (jnp.sqrt(mean) + 1e-8), mean=mean), loss

state = dict(w=jnp.array([1.0, -1.0]), mean=jnp.array({mean}))
for _ in range(3):
    state, loss = step(state, jnp.eye(2) + 1)
"""


@pytest.mark.parametrize("framework", ["tensorflow", "pytorch"])
@pytest.mark.parametrize("diverges", [False, True])
def test_a_rising_loss_scale_is_a_divergence_only_if_the_loss_rises_too(record, tmp_path, framework, diverges):
    rate = 2.0 if diverges else 0.001
    if framework == "tensorflow":
        diagnosis = diagnose(record.own(SCALED_IN_TENSORFLOW.format(rate=rate)))
    else:
        diagnosis = run_pytorch(tmp_path, SCALED_IN_PYTORCH.format(rate=rate)).diagnosis
    finding = diagnosis.findings[0]
    expected = ("divergence", "learning_rate") if diverges else ("half_precision_overflow", "precision")
    assert (finding.phase, finding.cause, finding.root.kind) == ("backward", *expected)
    assert ("The loss scale had risen from 128 to " in finding.explanation) != diverges
    assert ("skip the update and lower the scale" in finding.root.fix) != diverges


def test_the_advised_scaler_cures_a_scale_that_rises_as_fast(tmp_path):
    faulty = run_pytorch(tmp_path / "faulty", SCALED_IN_PYTORCH.format(rate=0.001)).diagnosis
    assert "torch.amp.GradScaler" in faulty.findings[0].suggestion
    assert run_pytorch(tmp_path / "fixed", WITH_A_SCALER).diagnosis.verdict == "harmless"


@pytest.mark.parametrize(
    ("mean", "term", "root"), [([1.0, -9.0], "gradient**2", "state"), ([0.0, 0.0], "gradient", "formula")]
)
@pytest.mark.parametrize("options", [(), ("--guard",)])
def test_a_negative_mean_square_was_either_loaded_or_miscomputed(tmp_path, mean, term, root, options):
    finding = run_jax(tmp_path, RESUMED.format(mean=mean, term=term), *options).diagnosis.findings[0]
    assert (finding.cause, finding.root.kind) == ("sqrt_of_negative", root)
    assert finding.root.proven or not (options and root == "state")
