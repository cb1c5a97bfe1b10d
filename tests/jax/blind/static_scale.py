"""A fixed loss scale overflows the float16 gradient when a heavier task joins the loss.

expect: harmful step=4 phase=backward root=precision
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = jnp.zeros((4, 2))
SCALE = 2.0**14


def scaled_loss(w, x, y, task_weights):
    pred = x.astype(jnp.float16) @ w.astype(jnp.float16)  # origin
    err = pred.astype(jnp.float32) - y
    return SCALE * jnp.sum(task_weights * jnp.mean(err**2, axis=0))


@jax.jit
def train_step(w, x, y, task_weights):
    loss, grad = jax.value_and_grad(scaled_loss)(w, x, y, task_weights)
    return w - 0.02 * grad / SCALE, loss / SCALE


for step in range(8):
    x = rng.normal(size=(64, 4)).astype("float32")
    task_weights = np.array([1.0, 0.0 if step < 4 else 4.0], "float32")
    params, loss = train_step(params, x, x[:, :2], task_weights)
    print(step, float(loss))
