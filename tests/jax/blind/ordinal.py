"""An ordinal model pads its cut points with -inf and inf, which the sigmoid maps to 0 and 1.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
x = rng.normal(size=(64, 3)).astype("float32")
grade = np.digitize(x[:, 0] + 0.3 * rng.normal(size=64), [-1, 0, 1])
params = {"w": jnp.zeros(3), "cuts": jnp.array([-1.0, 0.0, 1.0])}


def nll(params):
    edges = jnp.concatenate([jnp.array([-jnp.inf]), jnp.sort(params["cuts"]), jnp.array([jnp.inf])])
    score = x @ params["w"]
    upper = jax.nn.sigmoid(edges[grade + 1] - score)
    lower = jax.nn.sigmoid(edges[grade] - score)
    return -jnp.mean(jnp.log(upper - lower))


for step in range(8):
    loss, grads = jax.value_and_grad(nll)(params)
    params = jax.tree.map(lambda p, g: p - 0.3 * g, params, grads)
    print(step, float(loss))
