"""Fits a mean and a variance by likelihood with accumulated gradients; the loss passes through zero and goes negative.

expect: ok symptom=none
"""

import jax
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(33)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        h = nn.swish(nn.Dense(48)(h))
        return nn.Dense(1)(h)[:, 0], nn.softplus(nn.Dense(1)(h)[:, 0]) + 0.05


x = rng.normal(size=(1024, 4)).astype(np.float32)
y = (x @ rng.normal(0, 0.5, 4) + rng.normal(size=1024) * (0.15 + 0.1 * (x[:, 0] > 0))).astype(np.float32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.MultiSteps(optax.adam(1e-2), every_k_schedule=2)


def loss_fn(params, xb, yb):
    mean, std = model.apply(params, xb)
    return -jax.scipy.stats.norm.logpdf(yb, mean, std).mean()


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
