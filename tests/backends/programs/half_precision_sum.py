"""A sum of ordinary squares does not fit float16.

expect: harmful phase=forward training_step=0 cause=half_precision_overflow root=precision
"""

import keras
import numpy as np
from keras import ops

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
x = rng.normal(size=(64, 8)).astype("float32")


class Energy(keras.layers.Layer):
    def call(self, rows):
        return ops.sum(ops.square(rows + 12), axis=1, keepdims=True)  # origin


half = "mixed_float16"
layers = keras.layers.Dense(1024, dtype=half), Energy(dtype=half), keras.layers.Rescaling(1e-5)
model = keras.Sequential([keras.Input((8,)), *layers])
model.compile("adam", "mse", auto_scale_loss=False)
model.fit(x, np.ones(64), batch_size=16, shuffle=False, verbose=0)
