"""A custom_jvp for cube-root compression is infinite at samples that a widening noise gate zeroes.

expect: harmful step=3 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.custom_jvp
def compress(x):
    return jnp.cbrt(x)


@compress.defjvp
def compress_jvp(primals, tangents):
    y = compress(primals[0])
    return y, tangents[0] / (3 * y**2)


rng = np.random.default_rng(0)
params = jnp.ones(8)


def loss_fn(gains, bands, gate):
    signal = gains * jnp.where(bands > gate, bands, 0.0)
    loudness = compress(signal)  # origin
    return jnp.mean((loudness - 1.2) ** 2)


@jax.jit
def train_step(gains, bands, gate):
    loss, grad = jax.value_and_grad(loss_fn)(gains, bands, gate)
    return gains - 0.5 * grad, loss


for step in range(7):
    bands = rng.uniform(0.25, 2, (32, 8)).astype("float32")
    params, loss = train_step(params, bands, 0.1 * step)
    print(step, float(loss))
