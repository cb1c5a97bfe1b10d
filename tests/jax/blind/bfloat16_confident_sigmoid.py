"""In bfloat16 a merely confident sigmoid rounds to exactly one, so the cross-entropy takes the log of zero.

expect: harmful step=8 phase=forward root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.jit
def predict(params, x):
    half = jax.tree.map(lambda p: p.astype(jnp.bfloat16), params)
    return jax.nn.sigmoid(x.astype(jnp.bfloat16) @ half["w"] + half["b"])


@jax.jit
def cross_entropy(p, y):
    p = p.astype(jnp.float32)
    positive = y * jnp.log(p)
    negative = (1 - y) * jnp.log(1 - p)  # origin
    return -jnp.mean(positive + negative)


@jax.jit
def train_step(params, x, y):
    loss, grads = jax.value_and_grad(lambda p: cross_entropy(predict(p, x), y))(params)
    return jax.tree.map(lambda p, g: p - 0.5 * g, params, grads), loss


rng = np.random.default_rng(15)
params = {"w": jnp.zeros(6), "b": jnp.zeros(())}
for step in range(25):
    y = rng.integers(0, 2, 64).astype(np.float32)
    x = (rng.normal(size=(64, 6)) + 0.8 * (2 * y[:, None] - 1)).astype(np.float32)
    params, loss = train_step(params, x, y)
    print(f"step {step} loss {loss:.4f}")
