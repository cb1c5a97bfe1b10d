"""Trains a small classifier, with a loss that goes NaN. Usage: python train.py LOGDIR"""

import sys

import jax
import jax.numpy as jnp
import numpy as np

import tensorboard_plugin_tfdbg as tfdbg

Weights = dict[str, jax.Array]

# Four well-separated clusters of points, one per class.
random = np.random.default_rng(0)
classes = random.integers(0, 4, 1280)
points = (random.normal(size=(4, 8))[classes] * 2 + random.normal(size=(1280, 8))).astype("float32")
batches = zip(np.split(points, 20), np.split(np.eye(4, dtype="float32")[classes], 20), strict=True)

weights = {"hidden": jnp.array(random.normal(0, 0.1, (8, 16))), "output": jnp.array(random.normal(0, 0.1, (16, 4)))}
moments = jax.tree.map(jnp.zeros_like, (weights, weights))


def cross_entropy(weights: Weights, inputs: jax.Array, labels: jax.Array) -> jax.Array:
    logits = jax.nn.relu(inputs @ weights["hidden"]) @ weights["output"]
    probs = jax.nn.softmax(logits)
    log_probs = jnp.log(probs)
    return -jnp.mean(jnp.sum(labels * log_probs, axis=1))


@jax.jit
def train_step(
    weights: Weights, moments: tuple[Weights, Weights], step: int, inputs: jax.Array, labels: jax.Array
) -> tuple[Weights, tuple[Weights, Weights], jax.Array]:
    """With Adam."""
    loss, gradients = jax.value_and_grad(cross_entropy)(weights, inputs, labels)
    means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, moments[0], gradients)
    squares = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, moments[1], gradients)
    rate = 0.2 * jnp.sqrt(1 - 0.999 ** (step + 1)) / (1 - 0.9 ** (step + 1))
    weights = jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-7), weights, means, squares)
    return weights, (means, squares), loss


tfdbg.record(sys.argv[1])
for step, (inputs, labels) in enumerate(batches):
    weights, moments, loss = train_step(weights, moments, step, inputs, labels)
    if step % 2 == 0:
        print(f"step {step:2}  loss {loss:.4f}")
