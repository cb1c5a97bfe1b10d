"""Normalised gradient descent divides by a zero norm once the hinge loss is met.

expect: harmful step=5 phase=update root=formula
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(2)
y = rng.choice([-1.0, 1.0], 48).astype("float32")
x = (0.3 * rng.normal(size=(48, 4)) + y[:, None]).astype("float32")
params = jnp.zeros(4)


def hinge(w):
    return jnp.mean(jax.nn.relu(1 - y * (x @ w)))


for step in range(14):
    loss, grad = jax.value_and_grad(hinge)(params)
    length = jnp.sqrt(jnp.sum(grad * grad))
    params = params - 0.15 * grad / length  # origin
    print(step, float(loss))
accuracy = jnp.mean(jnp.sign(x @ params) == y)
print("accuracy", float(accuracy))
