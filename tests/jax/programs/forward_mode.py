"""A Jacobian in forward mode meets the root of 0.

expect: harmful op=sqrt step=1 phase=backward cause=gradient_at_zero
"""

import jax
import jax.numpy as jnp
import numpy as np


def speed(height):
    return jnp.sqrt(19.6 * height)  # origin


sensitivity = jax.jit(jax.jacfwd(speed))
for heights in np.array([[1.0, 2], [0, 3], [4, 5]]):
    print(sensitivity(heights))
