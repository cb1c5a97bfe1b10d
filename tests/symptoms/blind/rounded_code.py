"""An autoencoder rounds its code with no straight-through estimator, so the encoder is never trained.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(3)
rng = np.random.default_rng(3)

x = (rng.normal(size=(2048, 4)) @ rng.normal(size=(4, 24)) / 2).astype("float32")


class Quantize(layers.Layer):
    def call(self, h):
        return tf.round(h * 2) / 2


model = keras.Sequential(
    [
        keras.Input((24,)),
        layers.Dense(32, activation="relu"),
        layers.Dense(4),
        Quantize(),
        layers.Dense(32, activation="relu"),
        layers.Dense(24),
    ]
)
model.compile("adam", "mse")
history = model.fit(x, x, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
