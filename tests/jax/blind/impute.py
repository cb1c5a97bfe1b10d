"""Missing readings arrive as NaN and are filled with nanmean before the model sees them.

expect: ok
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(0)
model = nnx.Sequential(nnx.Linear(5, 8, rngs=nnx.Rngs(0)), nnx.relu, nnx.Linear(8, 1, rngs=nnx.Rngs(1)))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)


@nnx.jit
def train_step(model, optimizer, x, y):
    x = jnp.where(jnp.isnan(x), jnp.nanmean(x, axis=0), x)
    loss, grads = nnx.value_and_grad(lambda m: jnp.mean((m(x) - y) ** 2))(model)
    optimizer.update(model, grads)
    return loss


for step in range(8):
    x = rng.normal(size=(24, 5)).astype("float32")
    y = x.sum(1, keepdims=True)
    x[rng.random(x.shape) < 0.15] = np.nan
    loss = train_step(model, optimizer, x, y)
    print(step, float(loss))
