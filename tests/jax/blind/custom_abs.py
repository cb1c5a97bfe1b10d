"""A hand-written backward rule for abs divides 0 by 0 when a soft-thresholded weight reaches zero.

expect: harmful step=2 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.custom_vjp
def magnitude(w):
    return jnp.abs(w)


magnitude.defvjp(lambda w: (jnp.abs(w), w), lambda w, g: (g * w / jnp.abs(w),))

rng = np.random.default_rng(0)
x = rng.normal(size=(128, 6)).astype("float32")
y = 2 * x[:, 0] - x[:, 1]
params = jnp.full(6, 0.5)


def loss_fn(w):
    penalty = magnitude(w).sum()  # origin
    return jnp.mean((x @ w - y) ** 2) + 0.01 * penalty


@jax.jit
def train_step(w):
    loss, grad = jax.value_and_grad(loss_fn)(w)
    w = w - 0.1 * grad
    return jnp.sign(w) * jax.nn.relu(jnp.abs(w) - 0.03), loss


for step in range(16):
    params, loss = train_step(params)
    print(step, float(loss))
