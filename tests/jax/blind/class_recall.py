"""Per-class recall is 0/0 for absent classes and is only reported through nanmean.

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
params = jnp.zeros((6, 6))


def loss_fn(w, x, y):
    logits = x @ w
    truth = jax.nn.one_hot(y, 6)
    hits = truth * jax.nn.one_hot(logits.argmax(1), 6)
    recall = hits.sum(0) / truth.sum(0)
    return optax.softmax_cross_entropy(logits, truth).mean(), jnp.nanmean(recall)


@jax.jit
def train_step(w, x, y):
    (loss, recall), grad = jax.value_and_grad(loss_fn, has_aux=True)(w, x, y)
    return w - 0.5 * grad, loss, recall


for step in range(8):
    x = rng.normal(size=(8, 6)).astype("float32")
    params, loss, recall = train_step(params, x, x.argmax(1))
    print(step, float(loss), float(recall))
