"""A zero control dose makes the gradient of the Hill exponent NaN while the fit stays finite.

expect: harmful step=3 phase=backward root=formula|data
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
plates = rng.uniform(0.1, 5, (7, 12)).astype("float32")
plates[3, 0] = 0.0  # the control well
params = {"slope": jnp.array(1.0), "log_ec50": jnp.array(0.0)}


def response(params, dose):
    shifted = jnp.log(dose) - params["log_ec50"]
    logit = params["slope"] * shifted  # origin
    return jax.nn.sigmoid(logit)


def loss_fn(params, dose, effect):
    return jnp.mean((response(params, dose) - effect) ** 2)


for step, dose in enumerate(plates):
    effect = dose**2 / (dose**2 + 2.0)
    loss, grads = jax.value_and_grad(loss_fn)(params, dose, effect)
    params = jax.tree.map(lambda p, g: p - 0.5 * g, params, grads)
    print(step, float(loss))
