"""A balancing penalty that is switched on after warm-up takes p * log(p) of gates that top-k has set to zero.

expect: harmful step=10 phase=forward root=formula
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

WARMUP = 10
tx = optax.sgd(0.05, momentum=0.9)


def negative_entropy(gates):
    return jnp.mean(jnp.sum(gates * jnp.log(gates), axis=-1))  # origin


def loss_fn(params, x, y, step):
    probs = jax.nn.softmax(x @ params["router"])
    second_best = jax.lax.top_k(probs, 2)[0][:, -1:]
    gates = probs * (probs >= second_best)
    prediction = jnp.sum(gates * (x @ params["experts"]), axis=-1)
    penalty = jax.lax.cond(step >= WARMUP, negative_entropy, lambda g: jnp.float32(0.0), gates)
    return jnp.mean((prediction - y) ** 2) + 0.01 * penalty


@functools.partial(jax.jit, donate_argnums=(0, 1))
def train_step(params, opt_state, x, y, step):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y, step)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


k1, k2 = jax.random.split(jax.random.key(9))
params = {"router": 0.3 * jax.random.normal(k1, (6, 4)), "experts": 0.3 * jax.random.normal(k2, (6, 4))}
opt_state = tx.init(params)
rng = np.random.default_rng(9)
for step in range(15):
    x = rng.normal(size=(32, 6)).astype(np.float32)
    params, opt_state, loss = train_step(params, opt_state, x, np.abs(x[:, 0]) + x[:, 1], step)
    print(f"step {step} loss {loss:.4f}")
