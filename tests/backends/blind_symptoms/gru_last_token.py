"""Trains a GRU on long sequences whose label depends on the last few steps, so gradients fade harmlessly back in time.

expect: ok symptom=none
"""

import jax
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(31)


class Net(nn.Module):
    @nn.compact
    def __call__(self, sequence):
        return nn.Dense(2)(nn.RNN(nn.GRUCell(16))(sequence)[:, -1])


x = rng.normal(size=(1024, 40, 3)).astype(np.float32)
y = (x[:, -3:, 0].sum(1) > 0).astype(np.int32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(1e-2))


def loss_fn(params, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model.apply(params, xb), yb).mean()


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
