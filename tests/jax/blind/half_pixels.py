"""Squared pixel errors are summed in float16 and overflow when the crop size grows.

expect: harmful step=4 phase=forward root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = {"gain": jnp.full(3, 0.7), "bias": jnp.zeros(3)}
tx = optax.adam(1e-3)
opt_state = tx.init(params)


def loss_fn(params, image):
    p = jax.tree.map(lambda a: a.astype(jnp.float16), params)
    out = (image / 255 * p["gain"] + p["bias"]) * 255
    err = jnp.square(out - image)
    total = jnp.sum(err)  # origin
    return total.astype(jnp.float32) / err.size / 255**2


@jax.jit
def train_step(params, opt_state, image):
    loss, grads = jax.value_and_grad(loss_fn)(params, image)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step, size in enumerate([2, 2, 2, 2, 8, 8, 8]):
    image = rng.integers(0, 256, (size, size, 3)).astype("float16")
    params, opt_state, loss = train_step(params, opt_state, image)
    print(step, float(loss))
