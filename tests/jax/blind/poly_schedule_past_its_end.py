"""Training runs longer than the polynomial schedule, whose base turns negative under a fractional power.

expect: harmful step=17 phase=update root=formula
"""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

DECAY_STEPS = 16


def poly_schedule(count):
    return 0.05 * (1.0 - count / DECAY_STEPS) ** 0.9  # origin


tx = optax.chain(optax.clip_by_global_norm(1.0), optax.sgd(poly_schedule, momentum=0.9))


def loss_fn(model, x, y):
    return optax.huber_loss(jax.vmap(model)(x), y).mean()


@eqx.filter_jit
def train_step(model, opt_state, x, y):
    loss, grads = eqx.filter_value_and_grad(loss_fn)(model, x, y)
    updates, opt_state = tx.update(grads, opt_state)
    return eqx.apply_updates(model, updates), opt_state, loss


model = eqx.nn.MLP(3, "scalar", 16, 2, key=jax.random.key(13))
opt_state = tx.init(eqx.filter(model, eqx.is_array))
rng = np.random.default_rng(13)
for step in range(22):
    x = jnp.asarray(rng.normal(size=(32, 3)), jnp.float32)
    model, opt_state, loss = train_step(model, opt_state, x, jnp.sin(x[:, 0]) + x[:, 1])
    print(f"step {step} loss {loss:.4f}")
