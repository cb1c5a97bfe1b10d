"""A blank tile has no range, and min-max scaling divides 0 by 0.

expect: harmful step=2 phase=forward root=data
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
tiles = rng.integers(0, 256, (6, 8, 6, 6, 1)).astype("uint8")
tiles[2, 5] = 255  # cloud cover


class CNN(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(2)(nn.relu(nn.Conv(4, (3, 3))(x)).mean((1, 2)))


def rescale(tile):
    tile = tile.astype(jnp.float32)
    low, high = tile.min(), tile.max()
    return (tile - low) / (high - low)  # origin


model = CNN()
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), jnp.ones((1, 6, 6, 1))), tx=optax.adam(1e-2)
)


@jax.jit
def train_step(state, batch, y):
    x = jax.vmap(rescale)(batch)
    loss, grads = jax.value_and_grad(
        lambda p: optax.softmax_cross_entropy_with_integer_labels(state.apply_fn(p, x), y).mean()
    )(state.params)
    return state.apply_gradients(grads=grads), loss


for step, batch in enumerate(tiles):
    state, loss = train_step(state, batch, rng.integers(0, 2, 8))
    print(step, float(loss))
