"""The double-where trick keeps a sinc filter and its gradient finite at zero.

expect: ok
"""

import jax
import jax.numpy as jnp

t = jnp.arange(-10, 11) / 4.0
target = jnp.sinc(1.3 * t)
params = {"cutoff": jnp.array(1.0), "gain": jnp.array(0.5)}


def sinc(z):
    safe = jnp.where(z == 0, 1.0, z)
    return jnp.where(z == 0, 1.0, jnp.sin(jnp.pi * safe) / (jnp.pi * safe))


def loss_fn(params):
    return jnp.mean((params["gain"] * sinc(params["cutoff"] * t) - target) ** 2)


best = jnp.inf
for step in range(10):
    loss, grads = jax.value_and_grad(loss_fn)(params)
    params = jax.tree.map(lambda p, g: p - 0.5 * g, params, grads)
    best = jnp.minimum(best, loss)
    print(step, float(loss))
print("best", float(best))
