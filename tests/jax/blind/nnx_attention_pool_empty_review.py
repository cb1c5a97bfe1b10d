"""An empty review is all padding, so attention pooling takes the softmax of a row that is all -inf.

expect: harmful step=6 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class ReviewClassifier(nnx.Module):
    def __init__(self, rngs):
        self.embed = nnx.Embed(50, 16, rngs=rngs)
        self.score = nnx.Linear(16, 1, rngs=rngs)
        self.head = nnx.Linear(16, 2, rngs=rngs)

    def __call__(self, tokens):
        h = self.embed(tokens)
        scores = jnp.where(tokens > 0, self.score(h)[..., 0], -jnp.inf)
        weights = jax.nn.softmax(scores, axis=-1)  # origin
        return self.head(jnp.einsum("bt,btd->bd", weights, h))


@nnx.jit
def train_step(model, optimizer, tokens, labels):
    def loss_fn(model):
        return optax.softmax_cross_entropy_with_integer_labels(model(tokens), labels).mean()

    loss, grads = nnx.value_and_grad(loss_fn)(model)
    optimizer.update(model, grads)
    return loss


rng = np.random.default_rng(3)
lengths = rng.integers(2, 13, size=(10, 8))
lengths[6, 5] = 0
reviews = rng.integers(1, 50, size=(10, 8, 12)) * (np.arange(12) < lengths[..., None])
labels = (reviews[..., 0] > 25).astype(np.int32)
model = ReviewClassifier(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adamw(1e-2), wrt=nnx.Param)
for step in range(10):
    loss = train_step(model, optimizer, reviews[step], labels[step])
    print(f"step {step} loss {loss:.4f}")
