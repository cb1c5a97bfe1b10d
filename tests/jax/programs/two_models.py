"""Two steps take turns, and take their batches from a constant.

expect: harmful step=3 training_step=7 op=log
"""

import jax
import jax.numpy as jnp
import numpy as np

random = np.random.default_rng(0)
X = jnp.asarray(random.normal(size=(10, 8, 2)))


@jax.jit
def d_step(d, g, i):
    return jax.tree.map(lambda p, u: p - 0.01 * u, d, jax.grad(lambda d: jnp.mean((X[i] @ g["w"] @ d["w"]) ** 2))(d))


@jax.jit
def g_step(g, d, i):
    def f(g):
        return jnp.log(jnp.mean((X[i] @ g["w"] @ d["w"]) ** 2) * (i != 3))  # origin

    loss, u = jax.value_and_grad(f)(g)
    return jax.tree.map(lambda p, u: p - 0.01 * u, g, u), loss


d, g = {"w": jnp.ones((2, 2))}, {"w": jnp.ones((2, 2))}
for i in range(8):
    d = d_step(d, g, i)
    g, loss = g_step(g, d, i)
