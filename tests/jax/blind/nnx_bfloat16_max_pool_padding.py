"""A bfloat16 convolutional net max-pools with padding of -inf, which never wins a window.

expect: ok
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class BeatClassifier(nnx.Module):
    def __init__(self, rngs):
        self.conv = nnx.Conv(1, 8, (5,), dtype=jnp.bfloat16, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.head = nnx.Linear(8, 2, rngs=rngs)

    def __call__(self, x):
        h = nnx.gelu(self.conv(x))
        h = jnp.pad(h, ((0, 0), (1, 1), (0, 0)), constant_values=-jnp.inf)
        h = nnx.max_pool(h, (3,), strides=(2,))
        return self.head(self.dropout(h.mean(axis=1)))


@nnx.jit
def train_step(model, optimizer, x, y):
    loss, grads = nnx.value_and_grad(lambda m: optax.softmax_cross_entropy_with_integer_labels(m(x), y).mean())(model)
    optimizer.update(model, grads)
    return loss


model = BeatClassifier(nnx.Rngs(28))
optimizer = nnx.Optimizer(model, optax.adam(2e-2), wrt=nnx.Param)
rng = np.random.default_rng(28)
for step in range(8):
    y = rng.integers(0, 2, 16)
    x = (rng.normal(size=(16, 21, 1)) * (1 + y[:, None, None])).astype(np.float32)
    loss = train_step(model, optimizer, x, y)
    print(f"step {step} loss {loss:.4f}")
