"""A where keeps the root of a negative number out of the loss, but not out of the gradient, which is under vmap.

expect: harmful op=sqrt step=2 phase=backward cause=where_gradient root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


def row_loss(weights, row):
    value = row @ weights
    root = jnp.sqrt(value)  # origin
    return jnp.where(value > 0, root, 0)


@jax.jit
def train_step(weights, x):
    losses, gradients = jax.vmap(jax.value_and_grad(row_loss), (None, 0))(weights, x)
    return weights - 0.01 * gradients.mean(0), losses.mean()


weights = jnp.ones(4)
for step in range(4):
    x = np.random.default_rng(step).uniform(0.5, 1, (8, 4))
    x[3] *= -1 if step == 2 else 1
    weights, loss = train_step(weights, x)
