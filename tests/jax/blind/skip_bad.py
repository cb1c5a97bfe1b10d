"""apply_if_finite drops a step whose gradient is NaN while the loss stays finite.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
data = rng.normal(size=(8, 12, 4)).astype("float32")
data[3, 5] = 0
params = jnp.asarray(rng.normal(size=(4, 3)), jnp.float32)
tx = optax.apply_if_finite(optax.adam(0.02), max_consecutive_errors=3)
opt_state = tx.init(params)


def loss_fn(w, x):
    return jnp.mean((jnp.linalg.norm(x @ w, axis=1) - 1) ** 2)


@jax.jit
def train_step(params, opt_state, x):
    loss, grads = jax.value_and_grad(loss_fn)(params, x)
    updates, opt_state = tx.update(grads, opt_state, params)
    return optax.apply_updates(params, updates), opt_state, loss


for step, x in enumerate(data):
    params, opt_state, loss = train_step(params, opt_state, x)
    print(step, float(loss))
print("skipped", int(opt_state.total_notfinite))
