"""The gradient is jitted, the update is not, and its rate is too high.

expect: harmful cause=divergence root=learning_rate
"""

import jax
import jax.numpy as jnp
import numpy as np

gradient_of = jax.jit(jax.value_and_grad(lambda params, x: jnp.mean((x @ params["w"] - x[:, :1]) ** 2)))
params = {"w": jnp.full((4, 1), 0.1)}
for step in range(16):
    loss, gradients = gradient_of(params, np.random.default_rng(step).normal(size=(16, 4)))
    params = jax.tree.map(lambda p, g: p - 30.0 * g, params, gradients)  # edit
