"""A single where hides a root of a negative number from the loss but not from the gradient.

expect: harmful step=7 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
level = rng.uniform(0.5, 3.0, 64).astype("float32")
flow = 1.5 * np.sqrt(np.maximum(level - 1.2, 0))
params = {"k": jnp.array(1.0), "crest": jnp.array(0.2)}
tx = optax.adam(0.05)
opt_state = tx.init(params)


def discharge(params, h):
    head = h - params["crest"]
    wet = params["k"] * jnp.sqrt(head)  # origin
    return jnp.where(head > 0, wet, 0.0)


def loss_fn(params):
    return jnp.mean((jax.vmap(discharge, (None, 0))(params, level) - flow) ** 2)


@jax.jit
def fit_step(params, opt_state):
    loss, grads = jax.value_and_grad(loss_fn)(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(14):
    params, opt_state, loss = fit_step(params, opt_state)
    print(step, float(loss))
