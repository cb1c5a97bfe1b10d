"""Trains a tower of sigmoid layers with a transformer's 0.02 initialiser, so each layer shrinks the gradient 30-fold.

expect: ok symptom=vanishing_gradient
"""

import numpy as np
import optax
from flax import nnx

rng = np.random.default_rng(12)


class Net(nnx.Module):
    def __init__(self, rngs):
        init = nnx.initializers.normal(0.02)
        sizes = [16] + [40] * 6
        self.hidden = nnx.List([nnx.Linear(a, b, kernel_init=init, rngs=rngs) for a, b in zip(sizes, sizes[1:])])
        self.head = nnx.Linear(40, 4, rngs=rngs)

    def __call__(self, h):
        for layer in self.hidden:
            h = nnx.sigmoid(layer(h))
        return self.head(h)


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = Net(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)


def loss_fn(model, xb, yb):
    return optax.softmax_cross_entropy_with_integer_labels(model(xb), yb).mean()


@nnx.jit
def train_step(model, optimizer, xb, yb):
    loss, grads = nnx.value_and_grad(loss_fn)(model, xb, yb)
    optimizer.update(model, grads)
    return loss


losses = []
for step in range(200):
    idx = rng.integers(len(x), size=64)
    losses.append(float(train_step(model, optimizer, x[idx], y[idx])))
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
