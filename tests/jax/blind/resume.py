"""Training resumes from a checkpoint in which one weight is NaN.

expect: harmful step=0 phase=forward root=state
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import serialization
from flax.training.train_state import TrainState

rng = np.random.default_rng(0)
model = nn.Sequential([nn.Dense(12), nn.tanh, nn.Dense(3)])
template = model.init(jax.random.key(0), jnp.ones((1, 5)))
saved = jax.tree.map(np.array, template)
saved["params"]["layers_2"]["kernel"][7, 1] = np.nan  # left by an earlier run
blob = serialization.to_bytes(saved)

state = TrainState.create(
    apply_fn=model.apply, params=serialization.from_bytes(template, blob), tx=optax.sgd(0.05, 0.9)
)


@jax.jit
def train_step(state, x, y):
    def loss_fn(p):
        return optax.softmax_cross_entropy_with_integer_labels(state.apply_fn(p, x), y).mean()

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


for step in range(5):
    x = rng.normal(size=(16, 5)).astype("float32")
    state, loss = train_step(state, x, x[:, :3].argmax(1))
    print(step, float(loss))
