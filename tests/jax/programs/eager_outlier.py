"""No jit at all, and one row with a sentinel value.

expect: harmful op=exp step=4 phase=forward cause=exp_overflow root=data
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_of(weights, x):
    rates = jnp.exp(x @ weights)  # origin
    return rates.mean()


weights = jnp.full(4, 0.1)
for step in range(6):
    x = np.random.default_rng(step).normal(size=(16, 4))
    x[3, 2] = 99999 if step == 4 else 0
    weights = weights - 0.01 * jax.grad(loss_of)(weights, x)
