"""An item id one past the end of the embedding table makes the lookup fill its row with NaN.

expect: harmful step=9 phase=forward root=data
"""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training import train_state

USERS, ITEMS = 30, 45


class Recommender(nn.Module):
    @nn.compact
    def __call__(self, users, items):
        user_vectors = nn.Embed(USERS, 8, name="users")(users)
        item_vectors = nn.Embed(ITEMS, 8, name="items")(items)  # origin
        return 3.0 + jnp.sum(user_vectors * item_vectors, axis=-1)


@functools.partial(jax.jit, donate_argnums=0)
def train_step(state, batch):
    def loss_fn(params):
        predicted = state.apply_fn(params, batch["user"], batch["item"])
        return optax.l2_loss(predicted, batch["rating"]).mean()

    loss, grads = jax.value_and_grad(loss_fn)(state.params)
    return state.apply_gradients(grads=grads), loss


rng = np.random.default_rng(14)
log = {
    "user": rng.integers(0, USERS, (14, 24)),
    "item": rng.integers(0, ITEMS, (14, 24)),
    "rating": rng.integers(1, 6, (14, 24)).astype(np.float32),
}
log["item"][9, 17] = ITEMS
model = Recommender()
params = model.init(jax.random.key(14), log["user"][0], log["item"][0])
state = train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.adagrad(0.1))
for step in range(14):
    state, loss = train_step(state, {name: column[step] for name, column in log.items()})
    print(f"step {step} loss {loss:.4f}")
