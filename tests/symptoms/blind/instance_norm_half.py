"""A home-made instance norm takes the variance of signed 12-bit scans in float16, gets Inf, and outputs only its offset.

expect: ok symptom=silent_overflow
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(59)
rng = np.random.default_rng(59)

keras.mixed_precision.set_global_policy("mixed_float16")
y = rng.integers(0, 3, 512)
x = (600 * rng.normal(size=(3, 8, 8, 1))[y] + 400 * rng.normal(size=(512, 8, 8, 1))).clip(-2048, 2047).astype("float32")


class InstanceNorm(layers.Layer):
    def build(self, shape):
        self.offset = self.add_weight(shape=(shape[-1],), initializer="zeros")

    def call(self, h):
        centred = h - tf.reduce_mean(h, (1, 2), keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), (1, 2), keepdims=True)
        return centred / tf.sqrt(variance + 1e-3) + self.offset


model = keras.Sequential(
    [
        keras.Input((8, 8, 1)),
        layers.Conv2D(6, 3, kernel_initializer="he_normal"),
        InstanceNorm(),
        layers.Activation("elu"),
        layers.Flatten(),
        layers.Dense(3, dtype="float32"),
    ]
)
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=32, epochs=9, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
