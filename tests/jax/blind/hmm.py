"""An HMM forward pass starts from log(0) and folds it away with logsumexp.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = {"trans": jnp.zeros((3, 3)), "means": jnp.array([-1.0, 0.0, 1.0])}
tx = optax.adam(0.05)
opt_state = tx.init(params)


def nll(params, obs):
    log_a = jax.nn.log_softmax(params["trans"])

    def advance(alpha, o):
        emit = jax.scipy.stats.norm.logpdf(o, params["means"])
        return jax.nn.logsumexp(alpha[:, None] + log_a, axis=0) + emit, None

    alpha, _ = jax.lax.scan(advance, jnp.log(jnp.array([1.0, 0.0, 0.0])), obs)
    return -jax.nn.logsumexp(alpha)


@jax.jit
def train_step(params, opt_state, batch):
    loss, grads = jax.value_and_grad(lambda p: jax.vmap(nll, (None, 0))(p, batch).mean())(params)
    updates, opt_state = tx.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state, loss


for step in range(8):
    params, opt_state, loss = train_step(params, opt_state, rng.normal(size=(4, 12)).astype("float32"))
    print(step, float(loss))
