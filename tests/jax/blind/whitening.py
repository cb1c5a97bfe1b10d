"""Pruned weights give a Gram matrix repeated eigenvalues, where eigh has no gradient.

expect: harmful step=4 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = jnp.asarray(rng.normal(size=(8, 4)) / 2, jnp.float32)
x = rng.normal(size=(32, 8)).astype("float32")


def loss_fn(w, keep):
    z = x @ (w * keep)
    cov = z.T @ z / len(z) + 0.1 * jnp.eye(4)
    values, vectors = jnp.linalg.eigh(cov)  # origin
    white = z @ (vectors * values**-0.5) @ vectors.T
    return jnp.mean((white - x[:, :4]) ** 2)


@jax.jit
def train_step(w, keep):
    loss, grad = jax.value_and_grad(loss_fn)(w, keep)
    return w - 0.1 * grad, loss


for step in range(6):
    keep = (np.arange(4) < 4 - step // 2).astype("float32")
    params, loss = train_step(params, keep)
    print(step, float(loss))
