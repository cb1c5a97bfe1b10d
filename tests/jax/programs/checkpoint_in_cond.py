"""The gradient of arccos at 1, in a checkpointed function in a branch in a nested jit.

expect: harmful op=acos step=1 phase=backward cause=gradient_at_boundary root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np


@jax.checkpoint
def angle(cosine):
    return jnp.arccos(cosine)  # origin


@jax.jit
def head(cosine):
    return jax.lax.cond(cosine.max() > 0, angle, lambda c: -c, cosine)


@jax.jit
def train_step(gain, x):
    loss, gradient = jax.value_and_grad(lambda g: head(x + (g - jax.lax.stop_gradient(g))).mean())(gain)
    return gain - 0.01 * gradient, loss


gain = jnp.ones(())
for step in range(3):
    gain, loss = train_step(gain, np.array([0.1, 0.5, 1.0 if step == 1 else 0.9]))
