"""Trains a network whose hidden units are exactly -1 or 1 by design, with a straight-through estimator.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SEED = 39
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)


class Binarise(layers.Layer):
    def call(self, h):
        soft = tf.clip_by_value(h, -1.0, 1.0)
        return soft + tf.stop_gradient(tf.where(h >= 0, 1.0, -1.0) - soft)


x = rng.normal(size=(1024, 16)).astype(np.float32)
y = (x @ rng.normal(size=(16, 4)) + 0.5 * rng.normal(size=(1024, 4))).argmax(1).astype(np.int32)
model = keras.Sequential(
    [
        keras.Input((16,)),
        layers.Dense(64, use_bias=False),
        layers.BatchNormalization(),
        Binarise(),
        layers.Dense(4),
    ]
)
model.compile(keras.optimizers.Adam(5e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
losses = model.fit(x, y, batch_size=64, epochs=12, verbose=0).history["loss"]
print(f"first loss {losses[0]:.6g}, last loss {losses[-1]:.6g}")
