"""The loss scale is doubled every step with no overflow check, until a gradient no longer fits float16.

expect: harmful step=7 phase=backward root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class Regressor(nnx.Module):
    def __init__(self, rngs):
        self.body = nnx.Linear(8, 16, dtype=jnp.float16, rngs=rngs)
        self.head = nnx.Linear(16, 1, dtype=jnp.float16, rngs=rngs)

    def __call__(self, x):
        hidden = nnx.relu(self.body(x))
        out = self.head(hidden)  # origin
        return out[:, 0].astype(jnp.float32)


@nnx.jit
def train_step(model, optimizer, x, y, scale):
    loss, grads = nnx.value_and_grad(lambda m: scale * jnp.mean((m(x) - y) ** 2))(model)
    optimizer.update(model, jax.tree.map(lambda g: g / scale, grads))
    return loss / scale


model = Regressor(nnx.Rngs(19))
optimizer = nnx.Optimizer(model, optax.adam(1e-3), wrt=nnx.Param)
rng = np.random.default_rng(19)
scale = 128.0
for step in range(12):
    x = rng.normal(size=(64, 8)).astype(np.float32)
    loss = train_step(model, optimizer, x, 3.0 + x[:, 0], scale)
    scale *= 2.0
    print(f"step {step} loss {loss:.4f}")
