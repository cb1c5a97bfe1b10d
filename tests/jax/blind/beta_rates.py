"""A rate given as a percentage lies outside the support of the Beta likelihood.

expect: harmful step=6 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
rates = rng.beta(3, 5, (10, 20)).astype("float32")
rates[6, 11] = 37.0
params = jnp.zeros(2)
tx = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(0.1))
opt_state = tx.init(params)


def nll(raw, r):
    a, b = jax.nn.softplus(raw) + 1
    logp = jax.scipy.stats.beta.logpdf(r, a, b)  # origin
    return -logp.mean()


@jax.jit
def train_step(params, opt_state, r):
    loss, grads = jax.value_and_grad(nll)(params, r)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step, r in enumerate(rates):
    params, opt_state, loss = train_step(params, opt_state, r)
    print(step, float(loss))
