"""A Keras layer replaces the NaN of missing readings before any weight sees them.

expect: ok
"""

import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(29)
rng = np.random.default_rng(29)
readings = rng.normal(size=(128, 6)).astype("float32")
labels = (readings[:, 0] + readings[:, 1] > 0).astype("float32")
readings[rng.random(readings.shape) < 0.1] = np.nan


class Impute(keras.layers.Layer):
    def build(self, shape):
        self.fill = self.add_weight(shape=(shape[-1],), initializer="zeros")

    def call(self, x):
        return ops.where(ops.isnan(x), self.fill, x)


model = keras.Sequential(
    [
        keras.Input((6,)),
        Impute(),
        keras.layers.Dense(16, activation="relu"),
        keras.layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(optimizer=keras.optimizers.RMSprop(1e-2), loss="binary_crossentropy")
model.fit(readings, labels, batch_size=32, epochs=2, validation_split=0.25, verbose=2)
