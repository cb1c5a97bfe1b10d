"""An empty document masks every attention score, and softmax returns NaN.

expect: harmful step=3 phase=forward root=data
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class Pooler(nnx.Module):
    def __init__(self, rngs):
        self.embed = nnx.Embed(50, 8, rngs=rngs)
        self.score = nnx.Linear(8, 1, rngs=rngs)
        self.out = nnx.Linear(8, 2, rngs=rngs)

    def __call__(self, ids):
        h = self.embed(ids)
        scores = jnp.where(ids > 0, self.score(h)[..., 0], -jnp.inf)
        weights = jax.nn.softmax(scores)  # origin
        return self.out(jnp.einsum("bt,btd->bd", weights, h))


model = Pooler(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)


@nnx.jit
def train_step(model, optimizer, ids, y):
    loss, grads = nnx.value_and_grad(lambda m: optax.softmax_cross_entropy_with_integer_labels(m(ids), y).mean())(model)
    optimizer.update(model, grads)
    return loss


rng = np.random.default_rng(0)
lengths = rng.integers(3, 10, (7, 6))
lengths[3, 4] = 0
for step in range(7):
    ids = rng.integers(1, 50, (6, 9)) * (np.arange(9) < lengths[step][:, None])
    loss = train_step(model, optimizer, ids, ids[:, 0] % 2)
    print(step, float(loss))
