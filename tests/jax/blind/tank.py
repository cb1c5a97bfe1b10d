"""A simulated tank drains below zero inside a scan once the fitted outflow grows.

expect: harmful step=7 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

times = np.arange(1, 21) * 0.25
observed = jnp.asarray(np.maximum(1 - 0.4 * times, 0) ** 2, jnp.float32)
params = jnp.array(0.1)
tx = optax.adam(0.05)
opt_state = tx.init(params)


def simulate(k):
    @jax.checkpoint
    def euler(height, _):
        speed = jnp.sqrt(height)  # origin
        height = height - 0.25 * k * speed
        return height, height

    return jax.lax.scan(euler, jnp.float32(1), length=20)[1]


@jax.jit
def fit_step(k, opt_state):
    loss, grad = jax.value_and_grad(lambda k: jnp.mean((simulate(k) - observed) ** 2))(k)
    updates, opt_state = tx.update(grad, opt_state)
    return optax.apply_updates(k, updates), opt_state, loss


for step in range(12):
    params, opt_state, loss = fit_step(params, opt_state)
    print(step, float(loss))
