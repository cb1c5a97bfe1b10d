"""A causal language model adds a -inf mask to its attention scores.

expect: ok
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState


class LM(nn.Module):
    @nn.compact
    def __call__(self, ids):
        h = nn.Embed(20, 16)(ids)
        q, k, v = jnp.split(nn.Dense(48)(h), 3, -1)
        mask = jnp.triu(jnp.full((ids.shape[1],) * 2, -jnp.inf), 1)
        attention = nn.softmax(q @ k.swapaxes(1, 2) / 4 + mask)
        return nn.Dense(20)(nn.LayerNorm()(h + attention @ v))


rng = np.random.default_rng(0)
model = LM()
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), jnp.zeros((1, 7), int)), tx=optax.adamw(3e-3)
)


@jax.jit
def train_step(state, ids):
    def loss_fn(p):
        return optax.softmax_cross_entropy_with_integer_labels(state.apply_fn(p, ids[:, :-1]), ids[:, 1:]).mean()

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


for step in range(8):
    state, loss = train_step(state, rng.integers(0, 20, (4, 8)))
    print(step, float(loss))
