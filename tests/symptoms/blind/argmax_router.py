"""A mixture of experts routes by one_hot(argmax), so the router's weights never receive a gradient.

expect: ok symptom=no_gradient
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(56)
rng = np.random.default_rng(56)

x = rng.normal(size=(2048, 8)).astype("float32")
y = np.where(x[:, :1] > 0, 2 * x[:, 1:2], -2 * x[:, 1:2]).astype("float32")


class Mixture(keras.Model):
    def __init__(self):
        super().__init__()
        self.router = layers.Dense(4, activation="softmax")
        self.experts = layers.Dense(4)

    def call(self, h):
        choice = tf.one_hot(tf.argmax(self.router(h), -1), 4)
        return tf.reduce_sum(choice * self.experts(h), -1, keepdims=True)


model = Mixture()
model.compile(keras.optimizers.Adam(1e-2), "mse")
history = model.fit(x, y, batch_size=64, epochs=8, verbose=0)

losses = history.history["loss"]
print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
