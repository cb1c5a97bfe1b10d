"""One of four devices takes the log of 0, inside shard_map and a scan, and the state is donated.

expect: harmful op=log step=2 phase=forward cause=log_of_zero
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_num_cpu_devices", 4)
mesh = jax.make_mesh((4,), ("data",))


def loss_of(weights, x):
    def term(_, row):
        return None, jnp.log(row @ weights**2)  # origin

    return jax.lax.pmean(jax.lax.scan(term, None, x)[1].mean(), "data")


@partial(jax.jit, donate_argnums=0)
@partial(jax.shard_map, mesh=mesh, in_specs=(jax.P(), jax.P("data")), out_specs=jax.P())
def train_step(weights, x):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x)
    return weights - 0.01 * gradient, loss


weights = jax.device_put(jnp.ones(3), jax.NamedSharding(mesh, jax.P()))
for step in range(4):
    x = np.ones((16, 3), "float32")
    x[9] *= step != 2
    weights, loss = train_step(weights, jax.device_put(x, jax.NamedSharding(mesh, jax.P("data"))))
