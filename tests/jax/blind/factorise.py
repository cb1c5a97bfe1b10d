"""Matrix factorisation with far too large a step size diverges.

expect: harmful step=5 phase=forward root=learning_rate
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(4)
ratings = jnp.asarray(rng.normal(size=(20, 3)) @ rng.normal(size=(3, 15)), jnp.float32)
k1, k2 = jax.random.split(jax.random.key(0))
params = (0.1 * jax.random.normal(k1, (20, 3)), 0.1 * jax.random.normal(k2, (15, 3)))
LR = 0.15


def loss_fn(params):
    users, films = params
    return jnp.sum((users @ films.T - ratings) ** 2)


@jax.jit
def update(params):
    loss, grads = jax.value_and_grad(loss_fn)(params)
    return jax.tree.map(lambda p, g: p - LR * g, params, grads), loss


for step in range(16):
    params, loss = update(params)
    print(step, float(loss))
