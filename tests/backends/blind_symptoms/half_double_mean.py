"""Trains a float16 multi-label model whose mean loss is divided again by its element count; gradients flush to zero.

expect: ok symptom=gradient_underflow
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(13)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        for _ in range(2):
            h = nn.relu(nn.Dense(48, dtype=jnp.float16)(h))
        return nn.Dense(80, dtype=jnp.float16)(h).astype(jnp.float32)


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 80)) > 0).astype(np.float32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.adam(3e-3, eps=1e-12)


def loss_fn(params, xb, yb):
    return optax.sigmoid_binary_cross_entropy(model.apply(params, xb), yb).mean() / yb.size


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(150):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
