"""Feeds 12-bit images to a tanh network without rescaling them, which pins the first layer at -1 and 1.

expect: ok symptom=saturated_units
"""

import jax
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(9)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        h = nn.tanh(nn.Dense(48)(h))
        h = nn.tanh(nn.Dense(32)(h))
        return nn.Dense(6)(h)


y = rng.integers(6, size=1024)
x = np.clip(rng.uniform(1500, 2500, (6, 64))[y] + rng.normal(0, 400, (1024, 64)), 0, 4095).astype(np.float32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.adam(1e-3)


def loss_fn(params, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model.apply(params, xb), yb).mean()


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
