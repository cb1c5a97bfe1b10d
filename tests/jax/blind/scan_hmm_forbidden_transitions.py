"""A hidden Markov model forbids some transitions with log(0), which logsumexp absorbs.

expect: ok
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.scipy.special import logsumexp

ALLOWED = np.eye(4, dtype=np.float32) + np.roll(np.eye(4, dtype=np.float32), 1, axis=1)
tx = optax.adam(5e-2)


def log_likelihood(params, symbols):
    transition = jax.nn.log_softmax(params["transition"] + jnp.log(ALLOWED))
    emission = jax.nn.log_softmax(params["emission"])

    def advance(alpha, symbol):
        return logsumexp(alpha[:, None] + transition, axis=0) + emission[:, symbol], None

    alpha, _ = jax.lax.scan(advance, emission[:, symbols[0]] - jnp.log(4.0), symbols[1:])
    return logsumexp(alpha)


@functools.partial(jax.jit, donate_argnums=(0, 1))
def train_step(params, opt_state, batch):
    loss, grads = jax.value_and_grad(lambda p: -jax.vmap(log_likelihood, (None, 0))(p, batch).mean())(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


params = {"transition": jnp.zeros((4, 4)), "emission": 0.5 * jax.random.normal(jax.random.key(26), (4, 6))}
opt_state = tx.init(params)
rng = np.random.default_rng(26)
for step in range(10):
    batch = np.cumsum(rng.random((8, 12)) < 0.4, axis=1) % 4
    params, opt_state, loss = train_step(params, opt_state, batch)
    print(f"step {step} loss {loss:.4f}")
