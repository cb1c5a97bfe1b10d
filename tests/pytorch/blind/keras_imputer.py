"""A Keras layer imputes NaN inputs before the first weight touches them.

expect: ok
"""

import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

keras.utils.set_random_seed(0)


class Impute(keras.layers.Layer):
    def call(self, x):
        missing = keras.ops.isnan(x)
        filled = keras.ops.where(missing, 0.0, x)
        return keras.ops.concatenate([filled, keras.ops.cast(missing, "float32")], axis=-1)


rng = np.random.default_rng(0)
x = rng.normal(size=(128, 5)).astype("float32")
y = x.sum(1, keepdims=True)
x[rng.random(x.shape) < 0.1] = np.nan
model = keras.Sequential(
    [keras.Input((5,)), Impute(), keras.layers.Dense(12, activation="tanh"), keras.layers.Dense(1)]
)
model.compile(optimizer="rmsprop", loss="mse")
history = model.fit(x, y, batch_size=32, epochs=2, verbose=0)
print(history.history)
