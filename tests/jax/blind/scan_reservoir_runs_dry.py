"""A bucket model's storage is clipped to zero in a drought, where its fractional power has an infinite slope.

expect: harmful step=8 phase=backward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

tx = optax.adam(2e-2)


def simulate(params, rain, evaporation):
    def day(storage, forcing):
        wet, dry = forcing
        storage = jnp.maximum(storage + params["catchment"] * wet - dry, 0.0)
        outflow = jax.nn.sigmoid(params["drain"]) * storage**0.6  # origin
        return storage - outflow, outflow

    return jax.lax.scan(day, jnp.float32(5.0), (rain, evaporation))[1]


@jax.jit
def train_step(params, opt_state, rain, evaporation, gauge):
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((simulate(p, rain, evaporation) - gauge) ** 2))(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


rng = np.random.default_rng(7)
truth = {"catchment": 1.2, "drain": -0.5}
params = {"catchment": jnp.float32(1.0), "drain": jnp.float32(-1.0)}
opt_state = tx.init(params)
monthly_rain = [3.0, 3.0, 2.5, 2.5, 2.0, 2.0, 1.5, 1.2, 0.2, 1.0, 2.0, 3.0]
for step, mean_rain in enumerate(monthly_rain):
    rain = (mean_rain * rng.uniform(0.5, 1.5, 30)).astype(np.float32)
    evaporation = rng.uniform(0.3, 0.6, 30).astype(np.float32)
    gauge = simulate(truth, rain, evaporation)
    params, opt_state, loss = train_step(params, opt_state, rain, evaporation, gauge)
    print(f"step {step} loss {loss:.4f}")
