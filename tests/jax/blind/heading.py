"""An angular loss clips the cosine to exactly 1, where arccos has an infinite slope.

expect: harmful step=22 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
x = rng.normal(size=(32, 3)).astype("float32")
target = x / np.linalg.norm(x, axis=1, keepdims=True)
params = jnp.eye(3) + 0.3 * jnp.asarray(rng.normal(size=(3, 3)), jnp.float32)


def angle(w, x, t):
    v = x @ w
    cos = jnp.clip(v @ t / jnp.linalg.norm(v), -1.0, 1.0)
    return jnp.arccos(cos)  # origin


def loss_fn(w):
    return jnp.mean(jax.vmap(angle, (None, 0, 0))(w, x, target) ** 2)


@jax.jit
def train_step(w):
    loss, grad = jax.value_and_grad(loss_fn)(w)
    return w - 1.0 * grad, loss


for step in range(40):
    params, loss = train_step(params)
    print(step, float(loss))
