"""A weight that gets no gradient makes Adam divide 0 by 0.

expect: harmful op=div step=0 phase=update cause=optimizer_state
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

optimizer = optax.adam(1e-3, eps=0.0)


@jax.jit
def train_step(weights, state, x):
    loss, gradient = jax.value_and_grad(lambda w: jnp.mean((x @ w) ** 2))(weights)
    updates, state = optimizer.update(gradient, state)  # origin
    return optax.apply_updates(weights, updates), state, loss


weights = jnp.ones((4, 2))
state = optimizer.init(weights)
for _ in range(3):
    weights, state, loss = train_step(weights, state, np.array([[1.0, 2, 0, 1]]))
