"""Attention with a mask of -Inf, dropout and batch normalisation. It is healthy.

expect: ok
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(64, 5, 8)).astype("float32")


class CausalMean(keras.layers.Layer):
    def call(self, rows):
        scores = ops.where(np.tri(5, dtype=bool), ops.matmul(rows, ops.transpose(rows, (0, 2, 1))), -np.inf)
        return ops.matmul(ops.softmax(scores), rows)


layers = keras.layers.Dense(8), keras.layers.BatchNormalization(), CausalMean(), keras.layers.Dropout(0.1)
model = keras.Sequential([keras.Input((5, 8)), *layers, keras.layers.Dense(8)])
model.compile("adam", "mse")
model.fit(x, x, batch_size=16, validation_split=0.25, epochs=2, verbose=0)
