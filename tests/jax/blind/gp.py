"""A Gaussian process without jitter fails its Cholesky factorisation as the noise is driven below zero.

expect: harmful step=6 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import optax

x = jnp.linspace(0, 4, 20)
y = jnp.sin(x)
params = {"log_scale": jnp.array(0.0), "noise": jnp.array(0.27)}
tx = optax.adam(0.05)
opt_state = tx.init(params)


def neg_evidence(params):
    d = (x[:, None] - x[None]) / jnp.exp(params["log_scale"])
    gram = jnp.exp(-0.5 * d**2) + params["noise"] * jnp.eye(20)
    chol = jnp.linalg.cholesky(gram)  # origin
    z = jax.scipy.linalg.solve_triangular(chol, y, lower=True)
    return 0.5 * z @ z + jnp.log(jnp.diag(chol)).sum()


@jax.jit
def fit_step(params, opt_state):
    loss, grads = jax.value_and_grad(neg_evidence)(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(11):
    params, opt_state, loss = fit_step(params, opt_state)
    print(step, float(loss))
