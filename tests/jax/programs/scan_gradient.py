"""The state of a recurrence is 0 in one late iteration, where its root has no gradient.

expect: harmful op=sqrt step=1 phase=backward cause=gradient_at_zero root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


def loss_of(gain, xs):
    def cell(total, x):
        size = jnp.sqrt((gain * x) ** 2)  # origin
        return total + size, size

    return jax.lax.scan(cell, jnp.zeros(3), xs)[1].mean()


@jax.jit
def train_step(gain, xs):
    loss, gradient = jax.value_and_grad(loss_of)(gain, xs)
    return gain - 0.01 * gradient, loss


gain = jnp.ones(3)
for step in range(3):
    xs = np.ones((120, 3))
    xs[70, 1] = step != 1
    gain, loss = train_step(gain, xs)
