"""Fine-tunes a head and a low-rank adapter whose two factors both start at zero, so neither ever gets a gradient.

expect: ok symptom=no_gradient
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(11)

x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
base = jnp.asarray(rng.normal(0, 0.25, (16, 24)), jnp.float32)
params = {
    "lora_a": jnp.zeros((16, 4)),
    "lora_b": jnp.zeros((4, 24)),
    "head": jnp.asarray(rng.normal(0, 0.2, (24, 4)), jnp.float32),
    "bias": jnp.zeros(4),
}
tx = optax.adam(5e-3)


def loss_fn(params, xb, yb):
    h = jax.nn.gelu(xb @ base + 2 * (xb @ params["lora_a"]) @ params["lora_b"])
    return optax.softmax_cross_entropy_with_integer_labels(h @ params["head"] + params["bias"], yb).mean()


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(200):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
