"""SGD with a rate of 1.2 throws the encoder's log-variance so far out that its exponential overflows.

expect: harmful step=5 phase=forward root=learning_rate
"""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np
from keras import layers, ops


class Latent(layers.Layer):
    def __init__(self):
        super().__init__()
        self.seeds = keras.random.SeedGenerator(5)

    def call(self, mean, log_var):
        var = ops.exp(log_var)  # origin
        self.add_loss(0.5 * ops.mean(ops.sum(var + ops.square(mean) - 1.0 - log_var, axis=-1)))
        return mean + ops.sqrt(var) * keras.random.normal(ops.shape(mean), seed=self.seeds)


keras.utils.set_random_seed(5)
inputs = keras.Input((12,))
hidden = layers.Dense(24, activation="relu")(inputs)
z = Latent()(layers.Dense(3)(hidden), layers.Dense(3)(hidden))
vae = keras.Model(inputs, layers.Dense(12)(z))
vae.compile(optimizer=keras.optimizers.SGD(1.2), loss="mse")

rng = np.random.default_rng(5)
for step in range(10):
    batch = rng.normal(size=(32, 12)).astype("float32")
    loss = vae.train_on_batch(batch, batch)
    print(f"step {step} loss {loss:.4f}")
