"""The program's own forward-mode rule divides by 0.

expect: harmful step=1 phase=backward
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.custom_jvp
def root(x):
    return jnp.sqrt(x)


@root.defjvp
def _(p, t):
    y = root(p[0])
    return y, t[0] * (0.5 / y)


@jax.jit
def train_step(w, x):
    loss, g = jax.value_and_grad(lambda w: root(x @ w).mean())(w)  # origin
    return w - 0.01 * g, loss


w = jnp.ones(3)
for i in range(3):
    w, loss = train_step(w, np.ones((4, 3)) * (i != 1))
