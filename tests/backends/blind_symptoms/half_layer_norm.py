"""Normalises raw audio features by hand in float16; the variance overflows and the layer outputs only its offset.

expect: ok symptom=silent_overflow
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SEED = 18
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)


class Standardise(layers.Layer):
    def build(self, shape):
        self.gain = self.add_weight(shape=shape[-1:], initializer="ones", name="gain")
        self.offset = self.add_weight(shape=shape[-1:], initializer="zeros", name="offset")

    def call(self, h):
        centred = h - tf.reduce_mean(h, axis=-1, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), axis=-1, keepdims=True)
        return centred * tf.math.rsqrt(variance + 1e-3) * self.gain + self.offset


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
x = 1500 * x
model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(32, dtype="mixed_float16"),
        Standardise(dtype="mixed_float16"),
        layers.Dense(4),
    ]
)
model.compile(keras.optimizers.Adam(2e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=10, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
