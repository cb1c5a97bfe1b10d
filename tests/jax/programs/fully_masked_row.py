"""A mask of -Inf is harmless for five steps, until it covers a whole row.

expect: harmful op=sub step=5 phase=forward cause=fully_masked_softmax root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_of(weights, x, mask):
    scores = jnp.where(mask, x @ weights, -jnp.inf)
    attention = jax.nn.softmax(scores)  # origin
    return (attention * x).sum()


@jax.jit
def train_step(weights, x, mask):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x, mask)
    return weights - 0.01 * gradient, loss


weights = jnp.eye(4)
for step in range(7):
    mask = np.tri(4, dtype=bool)
    mask[0, 0] = step != 5
    weights, loss = train_step(weights, np.random.default_rng(step).normal(size=(4, 4)), mask)
