"""One label is past the last class, and JAX fills in NaN for it.

expect: harmful op=gather step=2 phase=forward cause=label_out_of_range root=data
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax


def loss_of(weights, x, labels):
    return optax.softmax_cross_entropy_with_integer_labels(x @ weights, labels).mean()  # origin


@jax.jit
def train_step(weights, x, labels):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x, labels)
    return weights - 0.01 * gradient, loss


weights = jnp.zeros((4, 3))
for step in range(4):
    labels = np.arange(8) % 3
    labels[6] = 7 if step == 2 else 0
    weights, loss = train_step(weights, np.random.default_rng(step).normal(size=(8, 4)), labels)
