"""Trains in float16 with a loss-scale growth interval of 1 instead of 1000, so a third of the updates are skipped.

expect: ok symptom=loss_scale_collapse
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax.training.dynamic_scale import DynamicScale

rng = np.random.default_rng(8)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        for _ in range(2):
            h = nn.gelu(nn.Dense(48, dtype=jnp.float16)(h))
        return nn.Dense(4, dtype=jnp.float16)(h).astype(jnp.float32)


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.adam(1e-3)
scaler = DynamicScale(growth_interval=1)


def loss_fn(params, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model.apply(params, xb), yb).mean()


@jax.jit
def train_step(params, opt_state, scaler, xb, yb):
    scaler, finite, loss, grads = scaler.value_and_grad(loss_fn)(params, xb, yb)
    updates, new_state = tx.update(grads, opt_state, params)
    new = (optax.apply_updates(params, updates), new_state)
    params, opt_state = jax.tree.map(lambda a, b: jnp.where(finite, a, b), new, (params, opt_state))
    return params, opt_state, scaler, loss


opt_state = tx.init(params)
losses = []
for step in range(240):
    idx = rng.integers(len(x), size=64)
    params, opt_state, scaler, loss = train_step(params, opt_state, scaler, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
