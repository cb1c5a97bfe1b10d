"""Optax's L-BFGS keeps inf in its line-search state while it fits a logistic model.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
x = rng.normal(size=(80, 4)).astype("float32")
y = (x[:, 0] + rng.normal(size=80) > 0).astype("float32")
params = jnp.zeros(4)
tx = optax.lbfgs()
opt_state = tx.init(params)


def loss_fn(w):
    return optax.sigmoid_binary_cross_entropy(x @ w, y).mean() + 1e-3 * w @ w


@jax.jit
def train_step(w, opt_state):
    loss, grad = optax.value_and_grad_from_state(loss_fn)(w, state=opt_state)
    updates, opt_state = tx.update(grad, opt_state, w, value=loss, grad=grad, value_fn=loss_fn)
    return optax.apply_updates(w, updates), opt_state, loss


for step in range(6):
    params, opt_state, loss = train_step(params, opt_state)
    print(step, float(loss))
