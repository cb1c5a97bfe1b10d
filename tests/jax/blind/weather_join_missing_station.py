"""A left join leaves the elevation of an unknown station as NaN, and that row is fed to the regressor.

expect: harmful step=7 phase=input root=data
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
elevation = {station: rng.uniform(0, 2) for station in range(20)}
stations = rng.integers(0, 20, 384)
stations[235] = 31
readings = rng.normal(size=(384, 4))
joined = np.column_stack([readings, [elevation.get(s, np.nan) for s in stations]]).astype(np.float32)
temperature = (readings @ rng.normal(size=4)).astype(np.float32)


def loss_fn(params, x, y):
    hidden = jax.nn.relu(x @ params["w1"] + params["b1"])
    return jnp.mean((hidden @ params["w2"] - y) ** 2)


@jax.jit
def train_step(params, x, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y)
    return jax.tree.map(lambda p, g: p - 0.03 * g, params, grads), loss


k1, k2 = jax.random.split(jax.random.key(0))
params = {"w1": 0.3 * jax.random.normal(k1, (5, 16)), "b1": jnp.zeros(16), "w2": 0.3 * jax.random.normal(k2, (16,))}
for step in range(12):
    rows = slice(32 * step, 32 * (step + 1))
    params, loss = train_step(params, joined[rows], temperature[rows])
    print(f"step {step} loss {loss:.4f}")
