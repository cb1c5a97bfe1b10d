"""A Gaussian process learns its noise variance unconstrained, and the Cholesky factor fails once it is negative.

expect: harmful step=10 phase=forward root=formula
"""

import jax
import jax.numpy as jnp
import optax

tx = optax.adam(0.01)


def negative_log_marginal(params, x, y):
    squared = (x[:, None] - x[None, :]) ** 2
    kernel = jnp.exp(params["log_amplitude"] - 0.5 * squared * jnp.exp(-2.0 * params["log_length"]))
    factor = jnp.linalg.cholesky(kernel + params["noise"] * jnp.eye(len(x)))  # origin
    whitened = jax.scipy.linalg.solve_triangular(factor, y, lower=True)
    return 0.5 * whitened @ whitened + jnp.sum(jnp.log(jnp.diag(factor)))


@jax.jit
def train_step(params, opt_state, x, y):
    loss, grads = jax.value_and_grad(negative_log_marginal)(params, x, y)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


x = jnp.linspace(0.0, 6.0, 25)
y = jnp.sin(x) + 0.02 * jax.random.normal(jax.random.key(21), x.shape)
params = {"log_amplitude": jnp.float32(0.0), "log_length": jnp.float32(0.0), "noise": jnp.float32(0.095)}
opt_state = tx.init(params)
for step in range(15):
    params, opt_state, loss = train_step(params, opt_state, x, y)
    print(f"step {step} loss {loss:.4f}")
