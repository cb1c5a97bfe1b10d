"""A falling temperature pushes exp of a cosine similarity past the float16 maximum.

expect: harmful step=5 phase=forward root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = jnp.asarray(rng.normal(size=(12, 8)) / 3, jnp.float32)


def embed(w, x):
    z = x @ w
    return (z / jnp.linalg.norm(z, axis=1, keepdims=True)).astype(jnp.float16)


def info_nce(w, a, b, temperature):
    sim = embed(w, a) @ embed(w, b).T / temperature
    e = jnp.exp(sim)  # origin
    e = e.astype(jnp.float32)
    return -jnp.mean(jnp.log(jnp.diag(e) / e.sum(1)))


@jax.jit
def train_step(w, a, b, temperature):
    loss, grad = jax.value_and_grad(info_nce)(w, a, b, temperature)
    return w - 0.05 * grad, loss


for step, temperature in enumerate([0.5, 0.4, 0.3, 0.2, 0.12, 0.07, 0.07, 0.07]):
    a = rng.normal(size=(10, 12)).astype("float32")
    b = a + 0.1 * rng.normal(size=a.shape).astype("float32")
    params, loss = train_step(params, a, b, temperature)
    print(step, float(loss))
