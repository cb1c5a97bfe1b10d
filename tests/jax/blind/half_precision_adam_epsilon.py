"""With float16 parameters Adam's epsilon and second moment round to zero, so the update divides by zero.

expect: harmful step=0 phase=update root=precision
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax


class Classifier(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = nn.tanh(nn.Dense(32, dtype=jnp.float16, param_dtype=jnp.float16)(x))
        return nn.Dense(4, dtype=jnp.float16, param_dtype=jnp.float16)(x)


model = Classifier()


def adam(params, grads, opt_state, lr=1e-3, b1=0.9, b2=0.999, eps=1e-8):
    mu, nu = opt_state
    mu = jax.tree.map(lambda m, g: b1 * m + (1 - b1) * g, mu, grads)
    nu = jax.tree.map(lambda v, g: b2 * v + (1 - b2) * g * g, nu, grads)
    direction = jax.tree.map(lambda m, v: m / (jnp.sqrt(v) + eps), mu, nu)  # origin
    return jax.tree.map(lambda p, d: p - lr * d, params, direction), (mu, nu)


def loss_fn(params, x, y):
    logits = model.apply(params, x).astype(jnp.float32)
    return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()


@jax.jit
def train_step(params, opt_state, x, y):
    loss, grads = jax.value_and_grad(loss_fn)(params, x, y)
    params, opt_state = adam(params, grads, opt_state)
    return params, opt_state, loss


params = model.init(jax.random.key(6), jnp.ones((1, 10), jnp.float16))
opt_state = (jax.tree.map(jnp.zeros_like, params), jax.tree.map(jnp.zeros_like, params))
rng = np.random.default_rng(6)
for step in range(8):
    x = rng.normal(size=(32, 10)).astype(np.float16)
    params, opt_state, loss = train_step(params, opt_state, x, x[:, :4].argmax(axis=1))
    print(f"step {step} loss {loss:.4f}")
