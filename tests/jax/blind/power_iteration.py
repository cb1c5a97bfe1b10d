"""A dropped sensor frame is all zeros, and power iteration normalises a zero vector.

expect: harmful step=4 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
frames = rng.normal(size=(8, 24, 5)).astype("float32")
frames[4] = 0
params = jnp.zeros(5)


def top_eigenvalue(cov):
    def body(carry):
        i, v = carry
        u = cov @ v
        return i + 1, u / jnp.linalg.norm(u)  # origin

    _, v = jax.lax.while_loop(lambda c: c[0] < 12, body, (0, jnp.ones(5)))
    return v @ cov @ v


@jax.jit
def train_step(w, x, y):
    x = x / jnp.sqrt(top_eigenvalue(x.T @ x / len(x)) + 1e-6)
    loss, grad = jax.value_and_grad(lambda w: jnp.mean((x @ w - y) ** 2))(w)
    return w - 0.3 * grad, loss


for step, x in enumerate(frames):
    params, loss = train_step(params, x, x.sum(1))
    print(step, float(loss))
