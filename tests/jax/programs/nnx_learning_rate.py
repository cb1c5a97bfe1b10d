"""Flax NNX, with a rate that is far too high.

expect: harmful cause=divergence root=learning_rate
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class Model(nnx.Module):
    def __init__(self):
        self.kernel = nnx.Param(np.full((4, 1), 0.1, "float32"))

    def __call__(self, x):
        return x @ self.kernel


@nnx.jit
def train_step(model, optimizer, x, y):
    loss, gradients = nnx.value_and_grad(lambda model: jnp.mean((model(x) - y) ** 2))(model)
    optimizer.update(model, gradients)
    return loss


model = Model()
optimizer = nnx.Optimizer(model, optax.sgd(30.0), wrt=nnx.Param)  # edit
for step in range(30):
    x = np.random.default_rng(step).normal(size=(16, 4))
    train_step(model, optimizer, x, x[:, :1])
