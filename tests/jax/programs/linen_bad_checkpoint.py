"""A checkpoint holds a NaN, and is loaded into a TrainState.

expect: harmful step=0 phase=input root=state
"""

import flax.linen as nn
import jax
import numpy as np
import optax
from flax.training.train_state import TrainState


@jax.jit
def train_step(state, x):
    loss, gradients = jax.value_and_grad(lambda params: (state.apply_fn({"params": params}, x) ** 2).mean())(
        state.params
    )
    return state.apply_gradients(grads=gradients), loss


params = {"kernel": np.full((4, 2), 0.1, "float32"), "bias": np.zeros(2, "float32")}
params["kernel"][1, 1] = np.nan
state = TrainState.create(apply_fn=nn.Dense(2).apply, params=jax.device_put(params), tx=optax.adam(1e-3))
for step in range(3):
    state, loss = train_step(state, np.full((8, 4), step))
