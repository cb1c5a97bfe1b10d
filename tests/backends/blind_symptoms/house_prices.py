"""Regresses prices in dollars, so the loss is huge and the outputs climb steadily until they reach the targets.

expect: ok symptom=none
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(30)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        for _ in range(3):
            h = nn.leaky_relu(nn.Dense(48)(h), 0.1)
        return nn.Dense(1)(h)[:, 0]


x = rng.normal(size=(1024, 8)).astype(np.float32)
y = (2e5 + x @ rng.normal(0, 1.5e4, 8) + rng.normal(0, 1e4, 1024)).astype(np.float32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.adam(2e-2)


def loss_fn(params, xb, yb):
    return jnp.mean((model.apply(params, xb) - yb) ** 2)


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(400):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
