"""Distillation against sparse teacher probabilities uses xlogy and rel_entr, which hide log(0).

expect: ok
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
params = jnp.zeros((5, 5))


def loss_fn(w, x, teacher):
    self_term = jax.scipy.special.xlogy(teacher, teacher).sum(1)
    logp = jax.nn.log_softmax(x @ w)
    reported = jax.scipy.special.rel_entr(teacher, jnp.exp(logp)).sum(1).mean()
    return jnp.mean(self_term - jnp.sum(teacher * logp, 1)), reported


@jax.jit
def train_step(w, x, teacher):
    (loss, kl), grad = jax.value_and_grad(loss_fn, has_aux=True)(w, x, teacher)
    return w - 0.5 * grad, loss, kl


for step in range(8):
    x = rng.normal(size=(16, 5)).astype("float32")
    teacher = np.exp(x) * (x >= np.median(x, axis=1, keepdims=True))
    params, loss, kl = train_step(params, x, teacher / teacher.sum(1, keepdims=True))
    print(step, float(loss), float(kl))
