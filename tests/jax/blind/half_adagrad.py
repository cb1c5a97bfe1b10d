"""A hand-written Adagrad's epsilon rounds to zero in float16, so unused embedding rows get 0/0.

expect: harmful step=0 phase=update root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = {"table": jnp.asarray(rng.normal(size=(40, 6)), jnp.float16), "head": jnp.ones(6, jnp.float16) / 3}
opt_state = jax.tree.map(jnp.zeros_like, params)


def loss_fn(params, ids, y):
    pred = params["table"][ids] @ params["head"]
    return jnp.mean((pred.astype(jnp.float32) - y) ** 2)


@jax.jit
def train_step(params, opt_state, ids, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, ids, y)
    opt_state = jax.tree.map(lambda s, g: s + g * g, opt_state, grads)
    updates = jax.tree.map(lambda g, s: -0.01 * g / (jnp.sqrt(s) + 1e-8), grads, opt_state)  # origin
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(5):
    ids = rng.integers(0, 40, 8)
    params, opt_state, loss = train_step(params, opt_state, ids, (ids % 2).astype("float32"))
    print(step, float(loss))
