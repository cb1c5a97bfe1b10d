"""Ordinary values, whose sum does not fit float16.

expect: harmful step=0 phase=forward cause=half_precision_overflow root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_of(weights, x):
    hidden = x.astype(jnp.float16) @ weights.astype(jnp.float16)
    total = jnp.sum(hidden * hidden)  # origin
    return total.astype(jnp.float32) / hidden.size


@jax.jit
def train_step(weights, x):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x)
    return weights - 1e-3 * gradient, loss


weights = jnp.ones((16, 64))
for step in range(3):
    weights, loss = train_step(weights, np.random.default_rng(step).normal(size=(256, 16)))
