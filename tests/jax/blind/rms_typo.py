"""A home-made RMSProp forgets to square the gradient and takes the root of a negative average.

expect: harmful step=13 phase=update root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
x = rng.normal(size=(128, 3)).astype("float32")
y = x @ np.array([0.5, -0.3, 0.2], "float32")
params = jnp.ones(3)
average = jnp.zeros(3)


def loss_fn(w):
    return jnp.mean((x @ w - y) ** 2)


@jax.jit
def train_step(w, average):
    loss, grad = jax.value_and_grad(loss_fn)(w)
    average = 0.7 * average + 0.3 * grad
    w = w - 0.2 * grad / (jnp.sqrt(average) + 1e-8)  # origin
    return w, average, loss


for step in range(20):
    params, average, loss = train_step(params, average)
    print(step, float(loss))
