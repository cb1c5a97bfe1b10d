"""No jit at all: the gradient of a norm at 0.

expect: harmful step=2 training_step=2 phase=backward cause=gradient_at_zero
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax


def loss_of(weights, x):
    lengths = jnp.linalg.norm(x @ weights, axis=-1)  # origin
    return lengths.mean()


optimizer, weights = optax.sgd(1e-3), jnp.ones((8, 4))
state = optimizer.init(weights)
for step in range(4):
    x = np.random.default_rng(step).normal(size=(16, 8))
    x[5] *= step != 2
    loss, gradient = jax.value_and_grad(loss_of)(weights, x)
    updates, state = optimizer.update(gradient, state)
    weights = optax.apply_updates(weights, updates)
