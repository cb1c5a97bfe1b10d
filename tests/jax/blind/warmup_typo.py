"""A warm-up that climbs to 50 instead of 0.05 blows up an unjitted linear fit.

expect: harmful step=11 phase=forward root=learning_rate
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
x = jnp.asarray(rng.normal(size=(64, 5)), jnp.float32)
y = x @ jnp.linspace(-1, 1, 5) + 0.3
params = {"w": jnp.zeros(5), "b": jnp.zeros(())}
tx = optax.sgd(optax.linear_schedule(0.0, 50.0, 8))
opt_state = tx.init(params)


def loss_fn(params):
    residual = x @ params["w"] + params["b"] - y
    return jnp.mean(residual**2)


for step in range(18):
    loss, grads = jax.value_and_grad(loss_fn)(params)
    updates, opt_state = tx.update(grads, opt_state)
    params = optax.apply_updates(params, updates)
    print(step, float(loss))
