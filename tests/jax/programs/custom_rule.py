"""The program's own derivative divides by 0.

expect: harmful op=div step=2 phase=backward
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.custom_vjp
def magnitude(x):
    return jnp.abs(x)


magnitude.defvjp(lambda x: (jnp.abs(x), x), lambda x, g: (g * x / jnp.abs(x),))


def loss_of(weights, x):
    sizes = magnitude(x @ weights)  # origin
    return sizes.mean()


@jax.jit
def train_step(weights, x):
    return weights - 0.01 * jax.grad(loss_of)(weights, x)


weights = jnp.ones(4)
for step in range(4):
    x = np.ones((8, 4))
    x[2] *= step != 2
    weights = train_step(weights, x)
