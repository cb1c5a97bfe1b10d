"""Once an action becomes illegal, the entropy bonus multiplies a zero probability by -inf.

expect: harmful step=4 phase=forward root=formula
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
model = nn.Sequential([nn.Dense(16), nn.tanh, nn.Dense(4)])
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), jnp.ones((1, 5))), tx=optax.adam(3e-3)
)


@jax.jit
def train_step(state, obs, legal, action, advantage):
    def loss_fn(p):
        logp = nn.log_softmax(jnp.where(legal, state.apply_fn(p, obs), -jnp.inf))
        chosen = logp[jnp.arange(len(action)), action]
        entropy = -jnp.sum(jnp.exp(logp) * logp, -1)  # origin
        return -jnp.mean(chosen * advantage + 0.01 * entropy)

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


fuel = np.arange(4, 16)
for step in range(8):
    legal = np.ones((12, 4), bool)
    legal[:, 3] = fuel > step
    obs = rng.normal(size=(12, 5)).astype("float32")
    state, loss = train_step(state, obs, legal, rng.integers(0, 3, 12), obs[:, 0])
    print(step, float(loss))
