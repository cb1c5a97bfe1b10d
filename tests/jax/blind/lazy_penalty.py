"""A penalty switched on by cond takes a square root of ReLU outputs that are zero.

expect: harmful step=5 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = {
    "enc": jnp.asarray(0.3 * rng.normal(size=(6, 10)), jnp.float32),
    "dec": jnp.asarray(0.3 * rng.normal(size=(10, 6)), jnp.float32),
}


@jax.checkpoint
def encode(params, x):
    return jnp.maximum(x @ params["enc"], 0.0)


def sparsity(code):
    return jnp.mean(code**0.5)  # origin


def loss_fn(params, x, step):
    code = encode(params, x)
    penalty = jax.lax.cond(step >= 5, sparsity, lambda c: jnp.zeros(()), code)
    return jnp.mean((code @ params["dec"] - x) ** 2) + 0.01 * penalty


@jax.jit
def train_step(params, x, step):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, step)
    return jax.tree.map(lambda p, g: p - 0.05 * g, params, grads), loss


for step in range(9):
    params, loss = train_step(params, rng.normal(size=(16, 6)).astype("float32"), step)
    print(step, float(loss))
