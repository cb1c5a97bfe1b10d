"""Trains a deep pre-norm residual network whose branches start scaled by 1e-4, so their gradients are small at first.

expect: ok symptom=none
"""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(29)


class Block(nnx.Module):
    def __init__(self, rngs):
        self.norm = nnx.LayerNorm(24, rngs=rngs)
        self.up = nnx.Linear(24, 32, rngs=rngs)
        self.down = nnx.Linear(32, 24, rngs=rngs)
        self.gamma = nnx.Param(jnp.full(24, 1e-4))

    def __call__(self, h):
        return h + self.gamma[...] * self.down(nnx.gelu(self.up(self.norm(h))))


class Net(nnx.Module):
    def __init__(self, rngs):
        self.stem = nnx.Linear(16, 24, rngs=rngs)
        self.blocks = nnx.Sequential(*[Block(rngs) for _ in range(6)])
        self.head = nnx.Linear(24, 4, rngs=rngs)

    def __call__(self, h):
        return self.head(self.blocks(self.stem(h)))


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = Net(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adamw(3e-3), wrt=nnx.Param)


def loss_fn(model, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model(xb), yb).mean()


@nnx.jit
def train_step(model, optimizer, xb, yb):
    loss, grads = nnx.value_and_grad(loss_fn)(model, xb, yb)
    optimizer.update(model, grads)
    return loss


losses = []
for step in range(150):
    idx = rng.integers(len(x), size=64)
    losses.append(float(train_step(model, optimizer, x[idx], y[idx])))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
