"""A sinc kernel computes 0/0 on the diagonal, but its value and its custom derivative both select the limit there.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.custom_jvp
def sinc(x):
    return jnp.where(x == 0, 1.0, jnp.sin(x) / x)


@sinc.defjvp
def sinc_jvp(primals, tangents):
    (x,), (dx,) = primals, tangents
    value = sinc(x)
    slope = jnp.where(x == 0, 0.0, (jnp.cos(x) - value) / x)
    return value, slope * dx


@jax.jit
def reconstruct(params, grid):
    return sinc(params["bandwidth"] * (grid[:, None] - grid[None, :])) @ params["weights"]


@jax.jit
def train_step(params, grid, signal):
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((reconstruct(p, grid) - signal) ** 2))(params)
    return jax.tree.map(lambda p, g: p - 0.5 * g, params, grads), loss


rng = np.random.default_rng(27)
grid = jnp.arange(16.0)
params = {"bandwidth": jnp.float32(1.5), "weights": jnp.zeros(16)}
for step in range(12):
    signal = (np.sin(0.6 * np.arange(16)) + 0.05 * rng.normal(size=16)).astype(np.float32)
    params, loss = train_step(params, grid, signal)
    print(f"step {step} loss {loss:.4f}")
