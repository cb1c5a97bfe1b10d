"""The hand-written gradient of a product divides by each factor, and a hard sigmoid makes a factor exactly zero.

expect: harmful step=11 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax


@jax.custom_vjp
def soft_and(truths):
    return jnp.prod(truths, axis=-1)


def soft_and_fwd(truths):
    result = jnp.prod(truths, axis=-1)
    return result, (truths, result)


def soft_and_bwd(saved, g):
    truths, result = saved
    return ((g * result)[:, None] / truths,)


soft_and.defvjp(soft_and_fwd, soft_and_bwd)
tx = optax.adam(0.15)


def loss_fn(params, x, y):
    truths = jnp.clip(0.5 + (x @ params["w"] + params["b"]) / 6.0, 0.0, 1.0)
    fired = soft_and(truths)  # origin
    return jnp.mean((fired - y) ** 2)


@jax.jit
def train_step(params, opt_state, x, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


params = {"w": 0.1 * jax.random.normal(jax.random.key(10), (4, 3)), "b": jnp.zeros(3)}
opt_state = tx.init(params)
rng = np.random.default_rng(10)
for step in range(24):
    x = rng.normal(size=(64, 4)).astype(np.float32)
    y = ((x[:, 0] > 0) & (x[:, 1] > -0.5)).astype(np.float32)
    params, opt_state, loss = train_step(params, opt_state, x, y)
    print(f"step {step} loss {loss:.4f}")
