"""One sensor is stuck for a whole window, so min-max scaling of that window divides zero by zero.

expect: harmful step=4 phase=forward root=data|formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(1)
windows = rng.normal(20.0, 3.0, size=(9, 24, 5)).astype(np.float32)
alarms = (windows[..., 0] > 20.0).astype(np.float32)
windows[4, :, 3] = 18.5


def rescale(x):
    low, high = x.min(axis=0), x.max(axis=0)
    return (x - low) / (high - low)  # origin


def loss_fn(params, x, y):
    w, b = params
    logits = rescale(x) @ w + b
    return jnp.mean(jax.nn.softplus(logits) - y * logits)


def train_step(params, x, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y)
    return [p - 0.5 * g for p, g in zip(params, grads, strict=False)], loss


params = [jnp.zeros(5), jnp.zeros(())]
for step in range(9):
    params, loss = train_step(params, jnp.asarray(windows[step]), jnp.asarray(alarms[step]))
    print(f"step {step} loss {loss:.4f}")
