"""A polynomial schedule runs past its end and raises a negative number to the power 0.9.

expect: harmful step=7 phase=update root=formula
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
PLANNED = 6


def schedule(count):
    return 0.05 * (1 - count / (PLANNED + 0.5)) ** 0.9


model = nn.Sequential([nn.Dense(8), nn.relu, nn.Dense(1)])
params = model.init(jax.random.key(0), jnp.ones((1, 4)))
tx = optax.sgd(schedule, momentum=0.9)
opt_state = tx.init(params)


@jax.jit
def train_step(params, opt_state, x, y):
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((model.apply(p, x) - y) ** 2))(params)
    updates, opt_state = tx.update(grads, opt_state)  # origin
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(11):
    x = rng.normal(size=(16, 4)).astype("float32")
    params, opt_state, loss = train_step(params, opt_state, x, x[:, :1])
    print(step, float(loss))
