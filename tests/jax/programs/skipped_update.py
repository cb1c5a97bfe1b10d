"""apply_if_finite skips the one update whose gradient is NaN.

expect: harmless
expect under guard: clean
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

optimizer = optax.apply_if_finite(optax.adam(1e-3), 5)


@jax.jit
def train_step(weights, state, x):
    loss, gradient = jax.value_and_grad(lambda w: jnp.linalg.norm(x @ w, axis=-1).mean())(weights)
    updates, state = optimizer.update(gradient, state)
    return optax.apply_updates(weights, updates), state, loss


weights = jnp.ones((8, 4))
state = optimizer.init(weights)
for step in range(6):
    x = np.random.default_rng(step).normal(size=(16, 8))
    x[5] *= step != 2
    weights, state, loss = train_step(weights, state, x)
