"""A log-scale parameter is initialised from a constant feature, so it starts at -inf.

expect: harmful step=0 phase=forward root=state
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
data = rng.normal(size=(96, 4)).astype("float32")
warmup = data[:16].copy()
warmup[:, 2] = 0
with np.errstate(divide="ignore"):
    params = {"shift": jnp.asarray(warmup.mean(0)), "log_scale": jnp.asarray(np.log(warmup.std(0)))}


def nll(params, x):
    z = (x - params["shift"]) * jnp.exp(-params["log_scale"])
    return jnp.mean(0.5 * z**2 + params["log_scale"])


@jax.jit
def train_step(params, x):
    loss, grads = jax.value_and_grad(nll)(params, x)
    return jax.tree.map(lambda p, g: p - 0.05 * g, params, grads), loss


for step, x in enumerate(np.split(data[16:], 5)):
    params, loss = train_step(params, x)
    print(step, float(loss))
