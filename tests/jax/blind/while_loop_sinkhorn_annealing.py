"""Sinkhorn is run outside the log domain while epsilon is annealed, until a kernel row underflows to zero.

expect: harmful step=8 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


def transport_plan(cost, epsilon):
    kernel = jnp.exp(-cost / epsilon)
    mass = 1.0 / cost.shape[0]

    def unconverged(carry):
        i, _, _, change = carry
        return (i < 15) & (change > 1e-3)

    def iterate(carry):
        i, old_u, v, _ = carry
        u = mass / (kernel @ v)  # origin
        v = mass / (kernel.T @ u)
        return i + 1, u, v, jnp.max(jnp.abs(u - old_u) / u)

    ones = jnp.ones(cost.shape[0])
    _, u, v, _ = jax.lax.while_loop(unconverged, iterate, (0, ones, ones, jnp.float32(1.0)))
    return u[:, None] * kernel * v[None, :]


def loss_fn(params, noise, target, epsilon):
    samples = noise @ params["scale"] + params["shift"]
    cost = jnp.sum((samples[:, None] - target[None]) ** 2, axis=-1)
    return jnp.sum(transport_plan(jax.lax.stop_gradient(cost), epsilon) * cost)


@jax.jit
def train_step(params, noise, target, epsilon):
    loss, grads = jax.value_and_grad(loss_fn)(params, noise, target, epsilon)
    return jax.tree.map(lambda p, g: p - 0.05 * g, params, grads), loss


rng = np.random.default_rng(8)
params = {"scale": jnp.eye(2), "shift": jnp.zeros(2)}
for step in range(12):
    noise = rng.normal(size=(16, 2)).astype(np.float32)
    target = rng.normal(0.5, 0.7, size=(16, 2)).astype(np.float32)
    params, loss = train_step(params, noise, target, [1.0, 0.3, 0.002][step // 4])
    print(f"step {step} loss {loss:.4f}")
