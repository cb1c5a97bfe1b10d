"""A box with swapped corners has a negative width, whose log is taken during gradient accumulation.

expect: harmful step=3 phase=forward root=data
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
corner = rng.uniform(0, 1, (7, 4, 6, 2))
boxes = np.concatenate([corner, corner + rng.uniform(0.2, 1, corner.shape)], -1).astype("float32")
boxes[3, 2, 1] = boxes[3, 2, 1][[2, 1, 0, 3]]
features = rng.normal(size=(7, 4, 6, 5)).astype("float32")
params = jnp.zeros((5, 2))


def loss_fn(w, x, box):
    size = box[:, 2:] - box[:, :2]
    target = jnp.log(size / 0.5)  # origin
    return optax.huber_loss(x @ w, target).mean()


@functools.partial(jax.jit, donate_argnums=0)
def train_step(w, xs, bs):
    def accumulate(total, micro):
        loss, grad = jax.value_and_grad(loss_fn)(w, *micro)
        return total + grad, loss

    total, losses = jax.lax.scan(accumulate, jnp.zeros_like(w), (xs, bs))
    return w - 0.1 * total / 4, losses.mean()


for step in range(7):
    params, loss = train_step(params, features[step], boxes[step])
    print(step, float(loss))
