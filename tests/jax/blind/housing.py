"""A blank cell in a CSV table is parsed as NaN and reaches the model.

expect: harmful step=4 phase=input root=data
"""

import io

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState

rng = np.random.default_rng(1)
rows = [[f"{v:.3f}" for v in r] for r in rng.normal(size=(128, 5))]
rows[71][2] = ""
table = np.genfromtxt(io.StringIO("\n".join(",".join(r) for r in rows)), delimiter=",", dtype="float32")


class MLP(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(1)(nn.gelu(nn.Dense(16)(x)))[:, 0]


model = MLP()
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.key(0), jnp.ones((1, 4))), tx=optax.adamw(1e-3)
)


@jax.jit
def train_step(state, batch):
    def loss_fn(p):
        return optax.huber_loss(state.apply_fn(p, batch["x"]), batch["y"]).mean()

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


for step, chunk in enumerate(np.split(table, 8)):
    state, loss = train_step(state, {"x": chunk[:, :4], "y": chunk[:, 4]})
    print(step, float(loss))
