"""A mixture of experts masks all but the top two gates with -inf.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


class MoE(nnx.Module):
    def __init__(self, rngs):
        self.gate = nnx.Linear(6, 5, rngs=rngs)
        self.experts = nnx.Linear(6, 5, rngs=rngs)

    def __call__(self, x):
        scores = self.gate(x)
        cutoff = jax.lax.top_k(scores, 2)[0][:, -1:]
        weights = jax.nn.softmax(jnp.where(scores >= cutoff, scores, -jnp.inf))
        return jnp.sum(weights * self.experts(x), -1)


rng = np.random.default_rng(0)
model = MoE(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)


@nnx.jit
def train_step(model, optimizer, x, y):
    loss, grads = nnx.value_and_grad(lambda m: jnp.mean((m(x) - y) ** 2))(model)
    optimizer.update(model, grads)
    return loss


for step in range(8):
    x = rng.normal(size=(16, 6)).astype("float32")
    loss = train_step(model, optimizer, x, np.abs(x[:, 0]))
    print(step, float(loss))
