"""A checkpoint converter swaps the two optimizer slots, so the restored mean square has negative entries.

expect: harmful step=0 phase=update root=state
"""

import io

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(11)
true_w = rng.normal(size=8).astype(np.float32)
archive = io.BytesIO()
np.savez(archive, w=0.9 * true_w, velocity=rng.normal(0, 0.1, 8), mean_square=rng.uniform(0.01, 0.1, 8))
archive.seek(0)


def restore(file):
    saved = np.load(file)
    return {
        name: jnp.asarray(saved[key]) for name, key in zip(["w", "mean_square", "velocity"], saved.files, strict=False)
    }


@jax.jit
def train_step(state, x, y):
    loss, grad = jax.value_and_grad(lambda w: jnp.mean((x @ w - y) ** 2))(state["w"])
    mean_square = 0.99 * state["mean_square"] + 0.01 * grad**2
    scaled = grad / (jnp.sqrt(mean_square) + 1e-8)  # origin
    velocity = 0.9 * state["velocity"] + scaled
    return {"w": state["w"] - 1e-3 * velocity, "mean_square": mean_square, "velocity": velocity}, loss


state = restore(archive)
for step in range(8):
    x = rng.normal(size=(32, 8)).astype(np.float32)
    state, loss = train_step(state, x, x @ true_w)
    print(f"step {step} loss {loss:.4f}")
