"""A hand-written RMSNorm squares float16 activations of raw sensor counts, so the mean square is Inf and every row becomes 0.

expect: ok symptom=silent_overflow
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(30)
rng = np.random.default_rng(30)

keras.mixed_precision.set_global_policy("mixed_float16")
z = rng.normal(size=(2048, 16))
x = (z * 600).astype("float32")
y = (z @ rng.normal(size=(16, 4))).argmax(1)


class RMSNorm(layers.Layer):
    def build(self, shape):
        self.gain = self.add_weight(shape=(shape[-1],), initializer="ones")

    def call(self, h):
        return h * tf.math.rsqrt(tf.reduce_mean(tf.square(h), -1, keepdims=True) + 1e-4) * self.gain


model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(32),
        RMSNorm(),
        layers.Dense(32, activation="gelu"),
        layers.Dense(4, dtype="float32"),
    ]
)
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
history = model.fit(x, y, batch_size=64, epochs=6, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
