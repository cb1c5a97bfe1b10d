"""Eager ops prepare each batch for a jitted gradient, and eager ops apply that.

expect: harmful op=log step=3 training_step=3 cause=log_of_negative
"""

import jax
import jax.numpy as jnp
import numpy as np

gradient_of = jax.jit(jax.value_and_grad(lambda params, x: jnp.mean((x @ params["w"] + params["b"]) ** 2)))
params = {"w": jnp.ones((4, 2)), "b": jnp.zeros(2)}
for step in range(5):
    prices = np.full((8, 4), 2.0)
    prices[1, 2] = -1 if step == 3 else 3
    x = jnp.log(prices)  # origin
    loss, gradients = gradient_of(params, x)
    params = jax.tree.map(lambda p, g: p - 0.01 * g, params, gradients)
