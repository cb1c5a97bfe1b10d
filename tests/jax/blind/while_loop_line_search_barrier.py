"""A line search tries steps outside a log barrier's domain, gets NaN for them, and halves the step until it is valid.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np


def objective(weights, spectra, mixture):
    return jnp.mean((spectra @ weights - mixture) ** 2) - 0.01 * jnp.sum(jnp.log(weights))


@jax.jit
def train_step(weights, spectra, mixture):
    loss, grad = jax.value_and_grad(objective)(weights, spectra, mixture)

    def rejected(rate):
        trial = objective(weights - rate * grad, spectra, mixture)
        return ~(trial <= loss - 1e-4 * rate * grad @ grad) & (rate > 1e-8)

    rate = jax.lax.while_loop(rejected, lambda rate: 0.5 * rate, jnp.float32(8.0))
    return weights - rate * grad, loss


rng = np.random.default_rng(29)
spectra = rng.uniform(0, 1, size=(40, 5)).astype(np.float32)
mixture = spectra @ np.array([0.6, 0.02, 0.3, 0.05, 0.03], np.float32)
weights = jnp.ones(5)
for step in range(12):
    weights, loss = train_step(weights, spectra, mixture)
    print(f"step {step} loss {loss:.4f}")
