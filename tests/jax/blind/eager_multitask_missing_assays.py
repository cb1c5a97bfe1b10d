"""Assays that were never run are NaN in the labels, and are replaced before the loss sees them.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_fn(w, x, labels):
    measured = ~jnp.isnan(labels)
    error = x @ w - jnp.where(measured, labels, 0.0)
    return jnp.sum(measured * error**2) / jnp.maximum(measured.sum(), 1)


def train_step(w, x, labels):
    loss, grad = jax.value_and_grad(loss_fn)(w, x, labels)
    return w - 0.3 * grad, loss


rng = np.random.default_rng(23)
truth = rng.normal(size=(7, 4))
w = jnp.zeros((7, 4))
for step in range(10):
    x = rng.normal(size=(24, 7))
    labels = np.where(rng.random((24, 4)) < 0.35, np.nan, x @ truth)
    w, loss = train_step(w, jnp.asarray(x), jnp.asarray(labels))
    print(f"step {step} loss {loss:.4f}")
