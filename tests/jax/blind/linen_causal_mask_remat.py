"""A rematerialised attention block adds a causal mask of -inf, which the softmax turns into zeros.

expect: ok
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training import train_state


class Block(nn.Module):
    @nn.compact
    def __call__(self, h):
        q, k, v = jnp.split(nn.Dense(48)(nn.LayerNorm()(h)), 3, axis=-1)
        mask = jnp.triu(jnp.full((h.shape[1], h.shape[1]), -jnp.inf), k=1)
        return h + nn.softmax(q @ k.swapaxes(1, 2) / 4.0 + mask) @ v


class LanguageModel(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        return nn.Dense(20)(nn.remat(Block)()(nn.Embed(20, 16)(tokens)))


@jax.jit
def train_step(state, tokens):
    def loss_fn(params):
        logits = state.apply_fn(params, tokens[:, :-1])
        return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[:, 1:]).mean()

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


model = LanguageModel()
params = jax.jit(model.init)(jax.random.key(22), jnp.zeros((8, 9), jnp.int32))
state = train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.adamw(1e-2))
rng = np.random.default_rng(22)
for step in range(10):
    state, loss = train_step(state, (rng.integers(0, 20, (8, 1)) + np.arange(10)) % 20)
    print(f"step {step} loss {loss:.4f}")
