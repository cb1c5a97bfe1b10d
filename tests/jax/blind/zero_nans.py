"""optax.zero_nans removes the NaN gradient of a group penalty on rows that are zero.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = jnp.zeros((6, 3))
tx = optax.chain(optax.zero_nans(), optax.sgd(0.1))
opt_state = tx.init(params)


def loss_fn(w, x):
    groups = jnp.sqrt(jnp.sum(w**2, axis=1))
    return jnp.mean((x @ w - x[:, :3]) ** 2) + 0.01 * groups.sum()


@jax.jit
def train_step(params, opt_state, x):
    loss, grads = jax.value_and_grad(loss_fn)(params, x)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


params = params.at[:4].set(0.1)
for step in range(8):
    params, opt_state, loss = train_step(params, opt_state, rng.normal(size=(32, 6)).astype("float32"))
    print(step, float(loss))
