"""Adam with eps=0 divides 0 by 0 for a frozen layer when the optimizer is reset for fine-tuning.

expect: harmful step=4 phase=update root=formula
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = {"body": jnp.asarray(rng.normal(size=(5, 8)) / 2, jnp.float32), "head": jnp.full(8, 0.1)}
tx = optax.adam(1e-2, eps=0.0)
opt_state = tx.init(params)


def loss_fn(params, x, frozen):
    h = jnp.tanh(x @ params["body"])
    if frozen:
        h = jax.lax.stop_gradient(h)
    return jnp.mean((h @ params["head"] - x[:, 0]) ** 2)


@functools.partial(jax.jit, static_argnames="frozen")
def train_step(params, opt_state, x, frozen):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, frozen)
    updates, opt_state = tx.update(grads, opt_state)  # origin
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(8):
    if step == 4:
        opt_state = tx.init(params)
    x = rng.normal(size=(16, 5)).astype("float32")
    params, opt_state, loss = train_step(params, opt_state, x, frozen=step >= 4)
    print(step, float(loss))
