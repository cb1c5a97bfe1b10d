"""The sampler pairs an item with itself, and the norm has no gradient at zero distance.

expect: harmful step=10 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(5)
items = rng.normal(size=(60, 8)).astype("float32")
labels = rng.integers(0, 4, 60)
model = nnx.Linear(8, 4, rngs=nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)


def contrastive(model, left, right, same):
    diff = model(left) - model(right)
    dist = jnp.linalg.norm(diff, axis=-1)  # origin
    return jnp.mean(same * dist + (1 - same) * jax.nn.relu(1 - dist))


@nnx.jit
def train_step(model, optimizer, left, right, same):
    loss, grads = nnx.value_and_grad(contrastive)(model, left, right, same)
    optimizer.update(model, grads)
    return loss


for step in range(20):
    i, j = rng.integers(0, 60, (2, 8))
    loss = train_step(model, optimizer, items[i], items[j], (labels[i] == labels[j]).astype("float32"))
    print(step, float(loss))
