"""One batch has only ignored labels, so the token average is 0/0.

expect: harmful step=5 phase=forward root=data
"""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(3)
tokens = rng.integers(0, 30, (9, 4, 10))
tags = np.where(rng.random((9, 4, 10)) < 0.3, -100, tokens % 5)
tags[5] = -100  # a shard that nobody annotated
model = nn.Sequential([nn.Embed(30, 12), nn.LayerNorm(), nn.Dense(5)])
state = TrainState.create(apply_fn=model.apply, params=model.init(jax.random.key(0), tokens[0]), tx=optax.adam(1e-2))


@functools.partial(jax.jit, donate_argnums=0)
def train_step(state, tokens, tags):
    def loss_fn(p):
        keep = tags != -100
        nll = optax.softmax_cross_entropy_with_integer_labels(state.apply_fn(p, tokens), jnp.where(keep, tags, 0))
        total = jnp.sum(nll * keep)
        return total / jnp.sum(keep)  # origin

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


for step in range(9):
    state, loss = train_step(state, tokens[step], tags[step])
    print(step, float(loss))
