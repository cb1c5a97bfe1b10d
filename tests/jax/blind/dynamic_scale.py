"""Flax's DynamicScale skips float16 steps until the loss scale fits.

expect: ok
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.dynamic_scale import DynamicScale
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
model = nn.Sequential([nn.Dense(16, dtype=jnp.float16), nn.relu, nn.Dense(1, dtype=jnp.float16)])
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), jnp.ones((1, 4))), tx=optax.adam(1e-2)
)
scaler = DynamicScale(scale=jnp.float32(2**18), fin_steps=jnp.int32(0))


@jax.jit
def train_step(state, scaler, x, y):
    def loss_fn(p):
        return jnp.mean((state.apply_fn(p, x).astype(jnp.float32) - y) ** 2)

    scaler, finite, loss, grads = scaler.value_and_grad(loss_fn)(state.params)
    stepped = state.apply_gradients(grads=grads)
    return jax.tree.map(lambda new, old: jnp.where(finite, new, old), stepped, state), scaler, loss


for step in range(12):
    x = rng.normal(size=(16, 4)).astype("float32")
    state, scaler, loss = train_step(state, scaler, x, x[:, :1] - x[:, 1:2])
    print(step, float(loss))
print("scale", float(scaler.scale))
