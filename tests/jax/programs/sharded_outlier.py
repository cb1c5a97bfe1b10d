"""The batch and the weights are sharded over four devices, and one row is huge.

expect: harmful op=exp step=3 phase=forward cause=exp_overflow root=data
"""

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_num_cpu_devices", 4)
jax.set_mesh(jax.make_mesh((2, 2), ("data", "model")))


def loss_of(weights, x):
    rates = jnp.exp(jax.nn.relu(x @ weights))  # origin
    return rates.mean()


@jax.jit
def train_step(weights, x):
    loss, gradient = jax.value_and_grad(loss_of)(weights, x)
    return weights - 0.01 * gradient, loss


weights = jax.device_put(np.full((4, 6), 0.1, "float32"), jax.P(None, "model"))
for step in range(5):
    x = np.random.default_rng(step).normal(size=(16, 4)).astype("float32")
    x[11, 2] = 99999 if step == 3 else 0
    weights, loss = train_step(weights, jax.device_put(x, jax.P("data")))
    assert weights.sharding.spec == jax.P(None, "model")
