"""One policy's mileage is in metres rather than thousands of kilometres, which overflows the Poisson rate.

expect: harmful step=11 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

tx = optax.adam(5e-3)


def policy_nll(params, features, claims):
    log_rate = features @ params["w"] + params["b"]
    rate = jnp.exp(log_rate)  # origin
    return rate - claims * log_rate + jax.scipy.special.gammaln(claims + 1.0)


@jax.jit
def train_step(params, opt_state, features, claims):
    losses, grads = jax.vmap(jax.value_and_grad(policy_nll), in_axes=(None, 0, 0))(params, features, claims)
    clipped = jax.tree.map(lambda g: jnp.clip(g, -5.0, 5.0).mean(axis=0), grads)
    updates, opt_state = tx.update(clipped, opt_state)
    return optax.apply_updates(params, updates), opt_state, losses.mean()


rng = np.random.default_rng(20)
policies = rng.uniform(0.2, 3.0, size=(16, 32, 4)).astype(np.float32)
claims = rng.poisson(np.exp(0.4 * policies[..., 2] - 0.2)).astype(np.float32)
policies[11, 20, 2] *= 1e6
params = {"w": jnp.zeros(4), "b": jnp.zeros(())}
opt_state = tx.init(params)
for step in range(16):
    params, opt_state, loss = train_step(params, opt_state, policies[step], claims[step])
    print(f"step {step} loss {loss:.4f}")
