"""The state carries a best validation loss that stays at inf until the first evaluation.

expect: ok
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
x, xv = rng.normal(size=(2, 32, 4)).astype("float32")
state = {"w": jnp.zeros(4), "best": jnp.array(jnp.inf), "step": jnp.array(0)}


def mse(w, x):
    return jnp.mean((x @ w - x[:, 0]) ** 2)


@functools.partial(jax.jit, donate_argnums=0)
def train_step(state):
    loss, grad = jax.value_and_grad(mse)(state["w"], x)
    w = state["w"] - 0.1 * grad
    val = jax.lax.cond(state["step"] % 4 == 3, lambda: mse(w, xv), lambda: jnp.float32(jnp.inf))
    return {"w": w, "best": jnp.minimum(state["best"], val), "step": state["step"] + 1}, loss


for step in range(12):
    state, loss = train_step(state)
    print(step, float(loss))
print("best", float(state["best"]))
