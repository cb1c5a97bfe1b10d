"""The augmentation sometimes leaves a view unchanged, and the distance of equal embeddings has no derivative.

expect: harmful step=9 phase=backward root=formula
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training import train_state


class Tower(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(8)(nn.tanh(nn.Dense(24)(x)))


@jax.jit
def train_step(state, left, right, same):
    def loss_fn(params):
        a = state.apply_fn({"params": params}, left)
        b = state.apply_fn({"params": params}, right)
        distance = jnp.linalg.norm(a - b, axis=-1)  # origin
        return jnp.mean(same * distance**2 + (1 - same) * nn.relu(2.0 - distance) ** 2)

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


def make_pairs(rng):
    left = rng.normal(size=(16, 10)).astype(np.float32)
    same = rng.random(16) < 0.5
    augment = rng.random(16) < 0.97
    view = left + 0.2 * rng.normal(size=left.shape) * augment[:, None]
    right = np.where(same[:, None], view, rng.normal(size=left.shape))
    return left, right.astype(np.float32), same.astype(np.float32)


model = Tower()
params = model.init(jax.random.key(0), jnp.ones((1, 10)))["params"]
state = train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.adam(3e-3))
rng = np.random.default_rng(2)
for step in range(16):
    state, loss = train_step(state, *make_pairs(rng))
    print(f"step {step} loss {loss:.4f}")
