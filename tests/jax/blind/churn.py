"""A hand-written cross-entropy takes log(0) once the sigmoid saturates on separable data.

expect: harmful step=35 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
y = rng.integers(0, 2, 128).astype("float32")
x = (rng.normal(size=(128, 6)) * 0.5 + (2 * y[:, None] - 1)).astype("float32")
params = {"w": jnp.zeros(6), "b": jnp.zeros(())}
tx = optax.chain(optax.scale_by_sign(), optax.scale(-0.05))
opt_state = tx.init(params)


def loss_fn(params, x, y):
    p = jax.nn.sigmoid(x @ params["w"] + params["b"])
    pos = y * jnp.log(p)
    neg = (1 - y) * jnp.log(1 - p)  # origin
    return -jnp.mean(pos + neg)


@jax.jit
def train_step(params, opt_state, x, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(50):
    params, opt_state, loss = train_step(params, opt_state, x, y)
    print(step, float(loss))
