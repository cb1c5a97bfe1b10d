"""Fits strains of order 1e-6 in float32; the loss and gradients are tiny but Adam's epsilon is set to match.

expect: ok symptom=none
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(32)

x = rng.normal(size=(1024, 6)).astype(np.float32)
y = (1e-6 * np.tanh(x @ rng.normal(0, 0.5, (6, 2)))).astype(np.float32)
params = [
    {"w": jnp.asarray(rng.normal(0, a**-0.5, (a, b)), jnp.float32), "b": jnp.zeros(b)}
    for a, b in [(6, 32), (32, 32), (32, 2)]
]
tx = optax.adam(4e-3, eps=1e-20)


def loss_fn(params, xb, yb):
    h = xb
    for layer in params[:-1]:
        h = jnp.tanh(h @ layer["w"] + layer["b"])
    return jnp.mean((1e-6 * (h @ params[-1]["w"] + params[-1]["b"]) - yb) ** 2)


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(250):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
