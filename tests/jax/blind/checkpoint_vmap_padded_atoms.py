"""A rematerialised pair potential masks padding atoms only after taking the square root of their zero distance.

expect: harmful step=2 phase=backward root=formula
"""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

FIRST, SECOND = np.triu_indices(5, k=1)
tx = optax.adam(1e-2)


class PairPotential(eqx.Module):
    cell: jax.Array
    radial: eqx.nn.MLP

    def __call__(self, fractional, present):
        positions = fractional * self.cell
        offsets = positions[FIRST] - positions[SECOND]
        r = jnp.sqrt(jnp.sum(offsets**2, axis=-1))  # origin
        energies = jax.vmap(self.radial)(r)
        return jnp.sum(jnp.where(present[FIRST] & present[SECOND], energies, 0.0))


def loss_fn(model, fractional, present, energy):
    predicted = jax.vmap(jax.checkpoint(lambda f, m: model(f, m)))(fractional, present)
    return jnp.mean((predicted - energy) ** 2)


@eqx.filter_jit
def train_step(model, opt_state, fractional, present, energy):
    loss, grads = eqx.filter_value_and_grad(loss_fn)(model, fractional, present, energy)
    updates, opt_state = tx.update(grads, opt_state)
    return eqx.apply_updates(model, updates), opt_state, loss


model = PairPotential(jnp.full(3, 2.0), eqx.nn.MLP("scalar", "scalar", 12, 1, jnp.tanh, key=jax.random.key(16)))
opt_state = tx.init(eqx.filter(model, eqx.is_array))
rng = np.random.default_rng(16)
for step, smallest in enumerate([5, 4, 3, 3, 4, 2, 5, 3]):
    atoms = rng.integers(smallest, 6, size=12)
    present = np.arange(5) < atoms[:, None]
    fractional = (rng.random((12, 5, 3)) * present[..., None]).astype(np.float32)
    model, opt_state, loss = train_step(model, opt_state, fractional, present, -0.5 * atoms.astype(np.float32))
    print(f"step {step} loss {loss:.4f}")
