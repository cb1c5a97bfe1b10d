"""The epoch's last batch has one row, so its unbiased variance poisons the running statistics but not the loss.

expect: harmful step=6 phase=forward root=data|formula
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax


class TrackedNorm(nn.Module):
    @nn.compact
    def __call__(self, x):
        mean = self.variable("batch_stats", "mean", jnp.zeros, x.shape[-1])
        var = self.variable("batch_stats", "var", jnp.ones, x.shape[-1])
        if not self.is_initializing():
            unbiased = jnp.var(x, axis=0, ddof=1)  # origin
            mean.value = 0.9 * mean.value + 0.1 * x.mean(axis=0)
            var.value = 0.9 * var.value + 0.1 * unbiased
        return (x - x.mean(axis=0)) * jax.lax.rsqrt(x.var(axis=0) + 1e-5)


model = nn.Sequential([nn.Dense(12), TrackedNorm(), nn.relu, nn.Dense(1)])
tx = optax.sgd(0.05)


@jax.jit
def train_step(params, stats, opt_state, x, y):
    def loss_fn(params):
        out, changed = model.apply({"params": params, "batch_stats": stats}, x, mutable=["batch_stats"])
        return jnp.mean((out[:, 0] - y) ** 2), changed["batch_stats"]

    (loss, stats), grads = jax.value_and_grad(loss_fn, has_aux=True)(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), stats, opt_state, loss


rng = np.random.default_rng(17)
xs = rng.normal(size=(97, 5)).astype(np.float32)
ys = xs[:, 0] - 0.5 * xs[:, 2]
variables = model.init(jax.random.key(17), xs[:16])
params, stats = variables["params"], variables["batch_stats"]
opt_state = tx.init(params)
for epoch in range(2):
    for start in range(0, len(xs), 16):
        rows = slice(start, start + 16)
        params, stats, opt_state, loss = train_step(params, stats, opt_state, xs[rows], ys[rows])
        print(f"epoch {epoch} row {start} loss {loss:.4f}")
