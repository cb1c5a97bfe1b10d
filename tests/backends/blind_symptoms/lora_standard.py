"""Fine-tunes a low-rank adapter on a frozen base, with the usual zero start for one factor.

expect: ok symptom=none
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(28)

base = rng.normal(0, 0.25, (16, 24)).astype(np.float32)
head = rng.normal(0, 0.3, (24, 3)).astype(np.float32)
shift = rng.normal(0, 0.3, (16, 2)) @ rng.normal(0, 0.5, (2, 24))
x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (np.tanh(x @ (base + shift)) @ head + 0.05 * rng.normal(size=(1024, 3))).astype(np.float32)
params = {"lora_a": jnp.asarray(rng.normal(0, 0.25, (16, 4)), jnp.float32), "lora_b": jnp.zeros((4, 24))}
tx = optax.adamw(optax.warmup_cosine_decay_schedule(0.0, 1e-2, 30, 300))


def loss_fn(params, xb, yb):
    out = jnp.tanh(xb @ base + xb @ params["lora_a"] @ params["lora_b"]) @ head
    return jnp.mean((out - yb) ** 2)


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(300):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
