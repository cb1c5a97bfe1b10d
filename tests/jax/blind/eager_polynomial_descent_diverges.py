"""Gradient descent on polynomial features uses a rate far above the stable one, until the squared error overflows.

expect: harmful step=13 phase=forward root=learning_rate
"""

import jax
import jax.numpy as jnp

LEARNING_RATE = 12.0
t = jnp.linspace(-1.0, 1.0, 40)
design = jnp.vander(t, 5)
observed = jnp.sin(2.0 * t) + 0.5 + 0.05 * jax.random.normal(jax.random.key(18), t.shape)


def mse(coefficients, x, y):
    residual = x @ coefficients - y
    return jnp.mean(residual**2)  # origin


def train_step(coefficients, x, y):
    loss, grad = jax.value_and_grad(mse)(coefficients, x, y)
    return coefficients - LEARNING_RATE * grad, loss


coefficients = jnp.zeros(5)
for step in range(30):
    coefficients, loss = train_step(coefficients, design, observed)
    print(f"step {step} loss {loss:.4g}")
