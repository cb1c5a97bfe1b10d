"""The imported word vectors leave one rare word's row as NaN, and the first batch uses that word.

expect: harmful step=0 phase=input root=state
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(12)
pretrained = {word: rng.normal(0, 0.5, 12) for word in range(39)}
table = np.full((40, 12), np.nan, dtype=np.float32)
for word, vector in pretrained.items():
    table[word] = vector


class TopicModel(nnx.Module):
    def __init__(self, vectors, rngs):
        self.vectors = nnx.Param(jnp.asarray(vectors))
        self.head = nnx.Linear(12, 3, rngs=rngs)

    def __call__(self, words):
        return self.head(self.vectors[words].mean(axis=1))


@nnx.jit
def train_step(model, optimizer, words, topics):
    def loss_fn(model):
        return optax.softmax_cross_entropy_with_integer_labels(model(words), topics).mean()

    loss, grads = nnx.value_and_grad(loss_fn)(model)
    optimizer.update(model, grads)
    return loss


documents = rng.integers(0, 39, size=(9, 16, 6))
documents[0, 11, 2] = 39
model = TopicModel(table, nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)
for step, words in enumerate(documents):
    loss = train_step(model, optimizer, words, words[:, 0] % 3)
    print(f"step {step} loss {loss:.4f}")
