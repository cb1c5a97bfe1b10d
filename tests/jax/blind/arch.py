"""An unconstrained variance parameter goes below zero inside a scanned volatility model.

expect: harmful step=10 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
returns = jnp.asarray(0.1 * rng.normal(size=80), jnp.float32)
params = {"omega": jnp.array(0.3), "alpha": jnp.array(0.3), "beta": jnp.array(0.5)}
tx = optax.adam(0.03)
opt_state = tx.init(params)


def nll(params):
    def day(var, r):
        logdet = jnp.log(var)  # origin
        term = 0.5 * (logdet + r**2 / var)
        return params["omega"] + params["alpha"] * r**2 + params["beta"] * var, term

    _, terms = jax.lax.scan(day, jnp.var(returns), returns)
    return terms.mean()


@jax.jit
def fit_step(params, opt_state):
    loss, grads = jax.value_and_grad(nll)(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(16):
    params, opt_state, loss = fit_step(params, opt_state)
    print(step, float(loss))
