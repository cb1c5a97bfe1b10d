"""A probability of about 0.999 rounds to 1 in bfloat16, so log(1 - p) is -inf.

expect: harmful step=8 phase=forward root=precision
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
y = rng.integers(0, 2, 64).astype("float32")
x = (0.4 * rng.normal(size=(64, 4)) + (2 * y[:, None] - 1)).astype("float32")
model = nn.Dense(1, dtype=jnp.bfloat16, kernel_init=nn.initializers.zeros)
state = TrainState.create(apply_fn=model.apply, params=model.init(jax.random.key(0), x), tx=optax.adam(0.15))


@jax.jit
def train_step(state, x, y):
    def loss_fn(params):
        p = jnp.clip(nn.sigmoid(state.apply_fn(params, x)[:, 0]), 1e-6, 1 - 1e-6)
        log_p = jnp.log(p)
        log_q = jnp.log(1 - p)  # origin
        return -jnp.mean(y * log_p + (1 - y) * log_q)

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


for step in range(18):
    state, loss = train_step(state, x, y)
    print(step, float(loss))
