"""A product id past the end of the table makes jnp.take fill a row with NaN.

expect: harmful step=5 phase=forward root=data
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
ids = rng.integers(0, 25, (9, 12))
ids[5, 3] = 25
params = {"table": jnp.asarray(0.1 * rng.normal(size=(25, 6)), jnp.float32), "w": jnp.ones(6)}
tx = optax.adagrad(0.1)
opt_state = tx.init(params)


@jax.jit
def lookup(table, ids):
    return jnp.take(table, ids, axis=0)  # origin


def loss_fn(params, ids, clicks):
    return optax.sigmoid_binary_cross_entropy(lookup(params["table"], ids) @ params["w"], clicks).mean()


@functools.partial(jax.jit, donate_argnums=(0, 1))
def train_step(params, opt_state, ids, clicks):
    loss, grads = jax.value_and_grad(loss_fn)(params, ids, clicks)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step, batch in enumerate(ids):
    params, opt_state, loss = train_step(params, opt_state, batch, (batch % 2).astype("float32"))
    print(step, float(loss))
