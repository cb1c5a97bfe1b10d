"""A Sinkhorn loop starts with an infinite error and forbids pairs through an infinite cost.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
target = jnp.asarray(rng.normal(size=(8, 2)) * 0.5 + 1, jnp.float32)
params = jnp.asarray(rng.normal(size=(8, 2)) * 0.5, jnp.float32)


def transport(cost):
    kernel = jnp.exp(-jnp.where(jnp.eye(8, dtype=bool), jnp.inf, cost))

    def body(carry):
        u, _, i = carry
        new = 1 / (kernel @ (1 / (kernel.T @ u)))
        return new, jnp.abs(new - u).max(), i + 1

    u, _, _ = jax.lax.while_loop(lambda c: (c[1] > 1e-4) & (c[2] < 50), body, (jnp.ones(8), jnp.inf, 0))
    return u[:, None] * kernel / (kernel.T @ u)


def loss_fn(points):
    cost = jnp.sum((points[:, None] - target[None]) ** 2, -1)
    return jnp.sum(transport(jax.lax.stop_gradient(cost)) * cost) / 8


@jax.jit
def train_step(points):
    loss, grad = jax.value_and_grad(loss_fn)(points)
    return points - 0.5 * grad, loss


for step in range(8):
    params, loss = train_step(params)
    print(step, float(loss))
