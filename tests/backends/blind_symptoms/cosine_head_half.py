"""Trains a float16 cosine classifier on raw pixel values; the squared norm overflows and embeddings become all zero.

expect: ok symptom=silent_overflow
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn

rng = np.random.default_rng(7)


class Net(nn.Module):
    @nn.compact
    def __call__(self, pixels):
        h = nn.relu(nn.Dense(64, dtype=jnp.float16)(pixels))
        h = nn.Dense(32, dtype=jnp.float16)(h)
        unit = h / jnp.sqrt(jnp.sum(h * h, axis=-1, keepdims=True) + 1e-4)
        centres = self.param("centres", nn.initializers.normal(1.0), (32, 5))
        return 10 * unit.astype(jnp.float32) @ (centres / jnp.linalg.norm(centres, axis=0))


y = rng.integers(5, size=1024)
x = np.clip(rng.uniform(0, 255, (5, 64))[y] + rng.normal(0, 40, (1024, 64)), 0, 255).astype(np.float32)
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
for step in range(150):
    idx = rng.integers(len(x), size=64)
    params, opt_state, loss = train_step(params, opt_state, x[idx], y[idx])
    losses.append(float(loss))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
