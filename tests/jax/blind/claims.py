"""One row keeps its raw units, and the Poisson rate overflows.

expect: harmful step=6 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
x = rng.normal(size=(160, 3)).astype("float32")
counts = rng.poisson(np.exp(0.6 * x[:, 0])).astype("float32")
x[99, 0] = 54000.0  # income in dollars, never standardised
params = {"w": jnp.zeros(3), "b": jnp.zeros(())}


def poisson_nll(params, x, k):
    eta = x @ params["w"] + params["b"]
    rate = jnp.exp(eta)  # origin
    return jnp.mean(rate - k * eta)


for step in range(10):
    rows = slice(16 * step, 16 * step + 16)
    loss, grads = jax.value_and_grad(poisson_nll)(params, x[rows], counts[rows])
    params = jax.tree.map(lambda p, g: p - 0.1 * g, params, grads)
    print(step, float(loss))
