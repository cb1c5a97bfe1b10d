"""A solver with no gradient divides by 0 in the 70th iteration of a while loop.

expect: harmful op=div step=3 phase=forward cause=division_by_zero
"""

import jax
import jax.numpy as jnp


@jax.jit
def relax(field, pole):
    def body(carry):
        i, field = carry
        pull = 1 / (i - pole)  # origin
        return i + 1, 0.5 * field + pull

    return jax.lax.while_loop(lambda carry: carry[0] < 100, body, (0.0, field))[1]


field = jnp.ones(5)
for step in range(5):
    field = relax(field, 69.0 if step == 3 else 0.5)
print(field)
