"""The final batch of an epoch has one row, so its sample variance is 0/0.

expect: harmful step=5 phase=forward root=data|formula
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(0)
x = rng.normal(size=(81, 4)).astype("float32")
y = x[:, :1] * 0.5


class Net(nnx.Module):
    def __init__(self, rngs):
        self.hidden = nnx.Linear(4, 8, rngs=rngs)
        self.out = nnx.Linear(8, 1, rngs=rngs)

    def __call__(self, x):
        h = self.hidden(x)
        var = jnp.var(h, axis=0, ddof=1)  # origin
        return self.out(nnx.silu((h - h.mean(0)) * jax.lax.rsqrt(var + 1e-5)))


model = Net(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(1e-2), wrt=nnx.Param)


@nnx.jit
def train_step(model, optimizer, x, y):
    loss, grads = nnx.value_and_grad(lambda m: jnp.mean((m(x) - y) ** 2))(model)
    optimizer.update(model, grads)
    return loss


for epoch in range(2):
    for start in range(0, 81, 16):
        loss = train_step(model, optimizer, x[start : start + 16], y[start : start + 16])
        print(epoch, float(loss))
