"""A while loop under vmap, whose rows end at different times.

expect: harmful step=2 op=log
"""

import jax
import jax.numpy as jnp
import numpy as np


def solve(a):
    def body(carry):
        return carry[0] + 1, jnp.log(carry[1] + a[1]) + 1  # origin

    return jax.lax.while_loop(lambda carry: carry[0] < a[0], body, (0.0, 1.0))[1]


@jax.jit
def train_step(w, x):
    t = jax.vmap(solve)(x)
    loss, g = jax.value_and_grad(lambda w: jnp.mean((w - t) ** 2))(w)
    return w - 0.1 * g, loss


w = jnp.zeros(())
for i in range(4):
    w, loss = train_step(w, np.array([[2, 1], [5, -9 if i == 2 else 1.0]]))
