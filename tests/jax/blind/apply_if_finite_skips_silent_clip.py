"""A silent audio clip gives the loudness a NaN gradient, and apply_if_finite skips that update.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

tx = optax.apply_if_finite(optax.adam(2e-2), max_consecutive_errors=5)


def loss_fn(taps, clips, loudness):
    filtered = jax.vmap(lambda clip: jnp.convolve(clip, taps, mode="valid"))(clips)
    rms = jnp.sqrt(jnp.mean(filtered**2, axis=-1))
    return jnp.mean((rms - loudness) ** 2)


@jax.jit
def train_step(taps, opt_state, clips, loudness):
    loss, grads = jax.value_and_grad(loss_fn)(taps, clips, loudness)
    updates, opt_state = tx.update(grads, opt_state, taps)
    return optax.apply_updates(taps, updates), opt_state, loss


rng = np.random.default_rng(24)
audio = rng.normal(size=(12, 8, 64)).astype(np.float32)
audio[3, 2] = 0.0
audio[8, 6] = 0.0
taps = jnp.full(5, 0.1)
opt_state = tx.init(taps)
for step, clips in enumerate(audio):
    taps, opt_state, loss = train_step(taps, opt_state, clips, 0.8 * clips.std(axis=-1))
    print(f"step {step} loss {loss:.4f} skipped {opt_state.total_notfinite}")
