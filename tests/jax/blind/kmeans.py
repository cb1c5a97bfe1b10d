"""Mini-batch k-means divides by the size of a cluster that got no points.

expect: harmful step=3 phase=forward|update root=formula|data
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(3)
true_centres = np.array([[0, 0], [4, 0], [0, 4], [4, 4]], "float32")
params = jnp.asarray(true_centres + 0.5)


@jax.jit
def lloyd_step(centres, points):
    d2 = jnp.sum((points[:, None] - centres[None]) ** 2, -1)
    member = jax.nn.one_hot(d2.argmin(1), 4)
    counts = member.sum(0)
    means = member.T @ points / counts[:, None]  # origin
    return 0.8 * centres + 0.2 * means, d2.min(1).mean()


for step in range(14):
    which = rng.choice(4, 24, p=[0.35, 0.3, 0.27, 0.08])
    points = (true_centres[which] + 0.4 * rng.normal(size=(24, 2))).astype("float32")
    params, loss = lloyd_step(params, points)
    print(step, float(loss))
