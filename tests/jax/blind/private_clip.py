"""Per-example clipping divides by the zero gradient norm of padded rows, and minimum discards the inf.

expect: ok
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = jnp.zeros(4)


def example_loss(w, x, y, real):
    return real * (x @ w - y) ** 2


@functools.partial(jax.jit, donate_argnums=0)
def train_step(w, x, y, real):
    losses, grads = jax.vmap(jax.value_and_grad(example_loss), (None, 0, 0, 0))(w, x, y, real)
    factor = jnp.minimum(1.0, 0.5 / jnp.linalg.norm(grads, axis=1))
    grad = jnp.sum(grads * factor[:, None], 0) / real.sum()
    return w - 0.3 * grad, losses.sum() / real.sum()


for step in range(8):
    x = rng.normal(size=(16, 4)).astype("float32")
    real = (np.arange(16) < rng.integers(8, 15)).astype("float32")
    params, loss = train_step(params, x, x[:, 0] - x[:, 3], real)
    print(step, float(loss))
