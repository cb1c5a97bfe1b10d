"""Missing labels are NaN and are masked by multiplication, which does not remove them.

expect: harmful step=5 phase=input root=data
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(0)
x = rng.normal(size=(8, 16, 5)).astype("float32")
assays = x[..., :3].copy()
assays[5, [2, 9], 1] = np.nan
model = nnx.Linear(5, 3, rngs=nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.lion(1e-2), wrt=nnx.Param)


def loss_fn(model, x, y, measured):
    return jnp.sum(measured * (model(x) - y) ** 2) / measured.sum()


@nnx.jit
def train_step(model, optimizer, x, y, measured):
    loss, grads = nnx.value_and_grad(loss_fn)(model, x, y, measured)
    optimizer.update(model, grads)
    return loss


for step in range(8):
    measured = np.isfinite(assays[step]).astype("float32")
    loss = train_step(model, optimizer, x[step], assays[step], measured)
    print(step, float(loss))
