"""Isolated nodes get -inf from segment_max and an infinite inverse degree, and both are replaced.

expect: ok
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
senders, receivers = rng.integers(0, 9, (2, 24))
x = rng.normal(size=(12, 4)).astype("float32")


class GraphNet(nn.Module):
    @nn.compact
    def __call__(self, x, senders, receivers):
        messages = nn.Dense(8)(x)[senders]
        pooled = jax.ops.segment_max(messages, receivers, 12)
        pooled = jnp.where(jnp.isfinite(pooled), pooled, 0)
        norm = jax.ops.segment_sum(jnp.ones(24), receivers, 12) ** -0.5
        norm = jnp.where(jnp.isinf(norm), 0, norm)
        return nn.Dense(1)(jnp.concatenate([x, pooled * norm[:, None]], 1))


model = GraphNet()
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), x, senders, receivers), tx=optax.adam(1e-2)
)


@jax.jit
def train_step(state, x, senders, receivers):
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((state.apply_fn(p, x, senders, receivers) - x[:, :1]) ** 2))(
        state.params
    )
    return state.apply_gradients(grads=grads), loss


for step in range(8):
    state, loss = train_step(state, x, senders, receivers)
    print(step, float(loss))
