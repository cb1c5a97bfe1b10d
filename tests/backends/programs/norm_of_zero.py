"""A layer takes the length of rows, and one row is all 0.

expect: harmful phase=backward training_step=3 cause=gradient_at_zero root=formula
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(128, 6)).astype("float32")
y = np.abs(x).sum(axis=1)
x[50] = 0


class Length(keras.layers.Layer):
    def call(self, rows):
        return ops.sqrt(ops.sum(rows * rows, axis=1, keepdims=True))  # origin


model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(8, use_bias=False), Length()])
model.compile("adam", "mse")
model.fit(x, y, batch_size=16, shuffle=False, verbose=0)
