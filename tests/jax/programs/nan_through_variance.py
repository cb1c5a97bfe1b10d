"""The NaN passes jnp.var, which has a NaN of its own to select, and a mask of -Inf, under pmap.

expect: harmful op=log step=2 phase=forward cause=log_of_negative
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_of(weights, x):
    logs = jnp.log(x @ weights)  # origin
    return jax.nn.logsumexp(jnp.where(jnp.arange(3) < 2, jnp.var(logs, axis=0), -jnp.inf))


def train_step(weights, x):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x)
    return weights - 0.01 * gradient, loss


mapped = jax.pmap(train_step)
weights = np.ones((1, 4, 3))
for step in range(4):
    x = np.random.default_rng(step).uniform(1, 2, (8, 4)) * (-1 if step == 2 else 1)
    weights, _ = mapped(weights, x[None])
