"""Chains weight decay after the optimizer, where it has the wrong sign and no rate, so the weights grow every step.

expect: ok symptom=growth
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(10)


class Net(nn.Module):
    @nn.compact
    def __call__(self, h):
        for _ in range(2):
            h = nn.relu(nn.LayerNorm(use_scale=False, use_bias=False)(nn.Dense(48)(h)))
        h = nn.Dense(4)(h)
        return 5 * h / jnp.linalg.norm(h, axis=-1, keepdims=True)


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = Net()
params = model.init(jax.random.key(0), x[:1])
tx = optax.chain(optax.adam(3e-3), optax.add_decayed_weights(0.1))


def loss_fn(params, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model.apply(params, xb), yb).mean()


@jax.jit
def train_step(params, opt_state, xb, yb):
    loss, grads = jax.value_and_grad(loss_fn)(params, xb, yb)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


opt_state = tx.init(params)
losses = []
for step in range(380):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
